//! Boards as text.

use chomptb_reader::{Bite, Position, Rules};

const MAX_ROWS: u32 = 40;
const MAX_COLS: u32 = 40;

/// Draws a position that is small enough to read, with some of its bites starred.
pub(super) fn draw(position: &Position, rules: &Rules, starred: &[Bite]) -> String {
    if position.is_empty() || position.height() > MAX_ROWS || position.width() > MAX_COLS {
        return String::new();
    }
    // No move takes these cells: they are the poison, or the corner that a skew board lacks.
    let least = rules.with_game(|game| game.least().to_vec());
    let fixed = if matches!(rules, Rules::Skew(_)) { '.' } else { 'X' };
    let width = if position.width() > 9 { 3 } else { 2 };
    let header: String = (1..=position.width()).map(|col| format!("{col:width$}")).collect();
    let mut text = format!("   {header}\n");
    for (row, &len) in (1..).zip(position.rows()) {
        let cell = |col: u32| match least.get(row as usize - 1) >= Some(&col) {
            _ if starred.contains(&Bite::new(row, col)) => '*',
            true => fixed,
            false => '#',
        };
        let cells: String = (1..=len).map(|col| format!("{:>width$}", cell(col))).collect();
        text += &format!("{row:3}{cells}\n");
    }
    text
}
