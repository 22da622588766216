//! What a table holds, and the digest by which a copy of its file can be checked.
//!
//! ```
//! use chomptb::reader::Tablebase;
//! use chomptb::research::info::Info;
//!
//! let info = Tablebase::builtin().tables().map(Info::new).next().unwrap();
//! assert_eq!(info.header["positions"], 184_755);
//! ```

use chomptb_reader::Table;
use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::Monitor;
use crate::answer::records::{Record, record};
use crate::error::{Error, Result};

/// The record of `chomptb info`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Info {
    /// The table's file.
    pub file: String,
    /// Its [`TableInfo`](chomptb_reader::TableInfo), in words and numbers. `rows` and `cols` are
    /// those of its box, or of the largest square that it holds whole.
    #[serde(flatten)]
    pub header: Record,
    /// The file's SHA-256 in hexadecimal, if it was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sha256: Option<String>,
}

impl Info {
    /// What the table's header says.
    pub fn new(table: &Table) -> Self {
        let info = table.info();
        let header = record([
            ("rows", table.index().size().rows().into()),
            ("cols", table.index().size().cols().into()),
            ("rules", info.rules.to_string().into()),
            ("kind", info.kind.to_string().into()),
            ("codec", info.codec.to_string().into()),
            ("format_version", info.format_version.into()),
            ("positions", info.positions.into()),
            ("p_positions", info.p_positions.into()),
            ("min_value", info.min_value.into()),
            ("max_value", info.max_value.into()),
            ("bytes", info.bytes.into()),
            ("domain", info.domain.name().into()),
            ("cells", info.domain.cells().into()),
        ]);
        Self { file: table.file().to_string_lossy().into(), header, sha256: None }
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
