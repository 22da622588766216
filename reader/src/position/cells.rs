//! The cells of a line of text, as spreadsheets and scripts write them.

use crate::error::quoted;

pub(super) const SEPARATORS: [char; 3] = [',', ';', '\t'];

/// Splits a line into cells, each without its spaces and quotes, at the one separator it uses.
pub(crate) fn cells_of(line: &str) -> Result<impl Iterator<Item = &str>, &'static str> {
    if line.contains(',') && line.contains(';') {
        return Err("it mixes commas and semicolons");
    }
    let separator = SEPARATORS.into_iter().find(|&c| line.contains(c)).unwrap_or(',');
    Ok(line.split(separator).map(|cell| {
        let cell = cell.trim();
        let bare = |quote: char| cell.strip_prefix(quote)?.strip_suffix(quote);
        bare('"').or(bare('\'')).unwrap_or(cell).trim()
    }))
}

/// Reads a whole number exactly, also as floats are written: `5.`, `5.0` or `5.000e+00`. A number
/// too large for the result saturates.
pub(crate) fn whole_number(word: &str) -> Result<i128, String> {
    if let Ok(plain) = word.parse::<u32>() {
        return Ok(plain.into());
    }
    let not_whole = || format!("{} is not a whole number", quoted(word));
    let (sign, unsigned) = match word.strip_prefix(['-', '−']) {
        Some(rest) => (-1, rest),
        None => (1, word.strip_prefix('+').unwrap_or(word)),
    };
    let (mantissa, exponent) = match unsigned.split_once(['e', 'E']) {
        Some((mantissa, power)) => (mantissa, Some(power.parse::<i16>().map_err(|_| not_whole())?)),
        None => (unsigned, None),
    };
    let (units, decimals) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = [units, decimals].concat();
    if units.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err(not_whole());
    }
    if exponent.is_none() && decimals == "000" && units.len() <= 3 && !units.starts_with('0') {
        let word = quoted(word);
        return Err(format!("{word} may be {units} or {units}000; write it without the point"));
    }
    let end = (units.len() as isize + isize::from(exponent.unwrap_or(0))).max(0) as usize;
    let (kept, fraction) = digits.split_at(end.min(digits.len()));
    if fraction.bytes().any(|digit| digit != b'0') {
        return Err(not_whole());
    }
    // Spreadsheets and `%g` cut a long number to six figures, such as 1.23457E+11.
    if end > kept.len() && kept.trim_matches('0').len() >= 5 {
        return Err(format!("{} has lost its last digits; save it in full", quoted(word)));
    }
    let zeros = std::iter::repeat_n(b'0', (end - kept.len()).min(40));
    let append =
        |value: i128, digit: u8| value.saturating_mul(10).saturating_add(i128::from(digit - b'0'));
    Ok(sign * kept.bytes().chain(zeros).fold(0, append))
}
