//! The tests of the library and of the program, in one binary so that they link once.

mod advice;
mod any;
mod batch;
#[path = "../../reader/src/cases.rs"]
mod cases;
mod cells;
#[path = "../../fuzz/checks.rs"]
mod checks;
mod columns;
mod commands;
mod damage;
mod data;
mod digests;
mod domains;
mod export;
mod files;
mod fixtures;
mod generate;
mod golden;
mod half;
mod layers;
mod manual;
mod naive;
mod parsers;
mod properties;
mod query;
mod replay;
mod research;
mod resume;
mod routes;
mod serve;
mod serve_load;
mod solve;
mod sources;
mod sums;
mod support;
#[path = "../../engine/tests/support/team.rs"]
mod team;
mod three_rows;
mod twin;
mod variants;
