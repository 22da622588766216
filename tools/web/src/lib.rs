//! The HTTP routes as WebAssembly, for the static site. `site/engine.js` is the other side.
//!
//! The module has two calls. Each takes one text from its host, and hands back a status and JSON.

// It links only for a browser, but it can be linted anywhere.
#![cfg(any(target_family = "wasm", clippy))]

mod host;

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use chomptb::answer::SolveOptions;
use chomptb::internal::{Games, Request};
use chomptb::reader::{Kind, Rules, Table, Tablebase};

struct Site {
    games: Games,
    /// Each with the host's number for its file, unless it is built in.
    tables: Vec<(Table, Option<u32>)>,
}

thread_local! {
    static SITE: RefCell<Site> = {
        // As equals of the others, these answer for small positions before any table on the host.
        let tables = Tablebase::builtin().tables().map(|table| (table.clone(), None)).collect();
        RefCell::new(Site { games: Games::new(Vec::new(), None), tables })
    };
}

/// A tablebase for each game that the tables are for.
fn by_rules<'a>(tables: impl Iterator<Item = &'a Table>) -> Vec<Tablebase> {
    let mut all = vec![Tablebase::new(Rules::Standard)];
    for table in tables {
        let rules = &table.info().rules;
        let at = all.iter().position(|game| game.rules() == rules).unwrap_or(all.len());
        if at == all.len() {
            all.push(Tablebase::new(rules.clone()));
        }
        all[at].add(table.clone()).expect("it has the table's rules");
    }
    all
}

/// Opens the host's file number `source` as a table. The text is its name.
#[unsafe(no_mangle)]
pub extern "C" fn open_table(name_len: usize, source: u32, bytes: f64) {
    let read = move |offset, buffer: &mut [u8]| host::read_at(source, offset, buffer);
    match Table::from_source(host::argument(name_len), bytes as u64, read) {
        Ok(table) => {
            let json = serde_json::json!({ "rules": table.info().rules.to_string() });
            SITE.with_borrow_mut(|site| site.tables.push((table, Some(source))));
            host::answer(200, json.to_string().as_bytes());
        }
        Err(error) => {
            let json = serde_json::json!({ "error": error.to_string() });
            host::answer(500, json.to_string().as_bytes());
        }
    }
}

/// Answers a `GET`, and solves for at most so many estimated seconds. The text is a kind of value
/// that the answer must have, if any, then a space, and then the URL's path and query.
#[unsafe(no_mangle)]
pub extern "C" fn ask(text_len: usize, seconds: f64) {
    let text = host::argument(text_len);
    let (kind, url) = text.split_once(' ').expect("the host puts a space before the URL");
    let (path, query) = url.split_once('?').unwrap_or((url, ""));
    let mut options = SolveOptions::default();
    options.threads = Some(1);
    options.seconds = seconds;
    options.kinds.extend(kind.parse::<Kind>());
    let stop = Arc::new(AtomicBool::new(false));
    options.stop = Some(stop.clone());
    options.progress = Some(Arc::new(move |progress| {
        stop.fetch_or(!host::report(progress), Ordering::Relaxed);
    }));
    let response = SITE.with_borrow_mut(|Site { games, tables }| {
        let usable = tables.iter().filter(|(_, source)| source.is_none_or(host::may_use));
        games.replace(by_rules(usable.map(|(table, _)| table)));
        games.solving = Some(options);
        games.respond(&Request { method: "GET", path, query, body: &[] })
    });
    host::answer(response.status, &response.json);
}
