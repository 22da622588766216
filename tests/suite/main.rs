//! The tests of the library and of the program, in one binary so that they link once.

mod batch;
mod cells;
mod commands;
mod damage;
mod domains;
mod fixtures;
mod generate;
mod golden;
mod half;
mod manual;
mod naive;
mod properties;
mod research;
mod resume;
mod serve;
mod sums;
mod support;
mod twin;
mod variants;
