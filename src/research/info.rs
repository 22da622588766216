//! What a table holds, and the digest by which a copy of its file can be checked.
//!
//! ```
//! use chomptb::reader::Tablebase;
//! use chomptb::research::info::Info;
//!
//! let info = Tablebase::builtin().tables().map(Info::new).next().unwrap();
//! assert_eq!((info.rows, info.cols, info.positions), (10, 10, 184_755));
//! ```

use chomptb_reader::Table;
use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::Monitor;
use crate::error::{Error, Result};

/// The record of `chomptb info`: a table's [`TableInfo`](chomptb_reader::TableInfo), in words and
/// numbers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Info {
    /// The table's file.
    pub file: String,
    /// The rows of its box, or of the largest square that it holds whole.
    pub rows: u32,
    /// The columns of that box.
    pub cols: u32,
    /// The game.
    pub rules: String,
    /// The kind of value.
    pub kind: String,
    /// The coding of its pages.
    pub codec: String,
    /// The version of the file's format.
    pub format_version: u32,
    /// The positions that it answers.
    pub positions: u64,
    /// The P-positions among them.
    pub p_positions: u64,
    /// The least value.
    pub min_value: i64,
    /// The greatest value.
    pub max_value: i64,
    /// The size of the file.
    pub bytes: u64,
    /// The sort of domain, such as `box`, `half` or `cells`.
    pub domain: &'static str,
    /// The most cells of any of its positions.
    pub cells: u64,
    /// The file's SHA-256 in hexadecimal, if it was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sha256: Option<String>,
}

impl Info {
    /// What the table's header says.
    pub fn new(table: &Table) -> Self {
        let info = table.info();
        Self {
            file: table.file().to_string_lossy().into(),
            rows: table.index().size().rows(),
            cols: table.index().size().cols(),
            rules: info.rules.to_string(),
            kind: info.kind.to_string(),
            codec: info.codec.to_string(),
            format_version: info.format_version,
            positions: info.positions,
            p_positions: info.p_positions,
            min_value: info.min_value,
            max_value: info.max_value,
            bytes: info.bytes,
            domain: info.domain.name(),
            cells: info.domain.cells(),
            sha256: None,
        }
    }

    /// The same, with the digest. It reads the whole file.
    ///
    /// # Errors
    /// If reading fails, and [`Error::Interrupted`].
    pub fn with_sha256(table: &Table, monitor: &Monitor) -> Result<Self> {
        let mut digest = Sha256::new();
        table.pages().read_file(|piece| {
            digest.update(piece);
            monitor.check().map_err(Error::from)
        })?;
        let hex = digest.finalize().iter().map(|byte| format!("{byte:02x}")).collect();
        Ok(Self { sha256: Some(hex), ..Self::new(table) })
    }
}
