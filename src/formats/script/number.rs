//! Numbers as people write them: `+.5`, `1e-005`, `1.0f`, and with commas between components.

use std::ops::RangeInclusive;

use crate::formats::source::Word;
use crate::limits;

/// The word that is at fault, and a message.
pub(super) type NumberProblem = (Word, String);

#[derive(Debug, Default)]
pub(super) struct NumberList {
    pub values: Vec<f64>,
    /// A warning for each piece of text that was ignored.
    pub warnings: Vec<NumberProblem>,
}

/// Reads between `count.start()` and `count.end()` numbers. There must be at least one word.
pub(super) fn read(
    words: &[Word],
    count: RangeInclusive<usize>,
) -> Result<NumberList, NumberProblem> {
    let (least, most) = count.into_inner();
    // Taking one more than `most` shows whether there are too many.
    let pieces = words.iter().flat_map(|word| {
        let pieces = word.text().split(|c: char| c == ',' || c.is_whitespace());
        pieces.filter(|piece| !piece.is_empty()).map(|piece| word.part(piece))
    });
    let pieces: Vec<_> = pieces.take(most + 1).collect();

    if let Some(word) = words.iter().take(most).find(|word| has_comma_between_digits(word.text())) {
        let fits = (least..=most).contains(&pieces.len());
        let has_points = words.iter().any(|word| word.text().contains('.'));
        if !(fits && (words.len() == 1 || has_points)) {
            let hint = "write a decimal point, and nothing between thousands";
            return Err((word.clone(), format!("the comma in {word} is ambiguous: {hint}")));
        }
    }

    let mut numbers = NumberList::default();
    for (index, piece) in pieces.iter().enumerate() {
        let unwanted = index == most || (index >= least && split_number(piece.text()).is_none());
        if unwanted {
            let message = format!("{piece} and anything after it is too much, and is ignored");
            numbers.warnings.push((piece.clone(), message));
            break;
        }
        let value = parse(piece, &mut numbers.warnings).map_err(|why| (piece.clone(), why))?;
        numbers.values.push(value);
    }
    if numbers.values.len() < least {
        let all = Word::spanning(words).unwrap_or_else(|| words[0].clone());
        let found = numbers.values.len();
        return Err((all, format!("expected {least} number(s), but found {found}")));
    }
    Ok(numbers)
}

fn has_comma_between_digits(text: &str) -> bool {
    let around = |w: &[u8]| w[0].is_ascii_digit() && w[1] == b',' && w[2].is_ascii_digit();
    text.as_bytes().windows(3).any(around)
}

/// Splits `text` into a number and any letters after it.
fn split_number(text: &str) -> Option<(f64, &str)> {
    if let Some(hex) = text.strip_prefix("0x") {
        return Some((u32::from_str_radix(hex, 16).ok()?.into(), ""));
    }
    let digits = text.trim_end_matches(char::is_alphabetic);
    let whole = text.parse().map(|value| (value, ""));
    whole.or_else(|_| digits.parse().map(|value| (value, &text[digits.len()..]))).ok()
}

fn parse(word: &Word, warnings: &mut Vec<NumberProblem>) -> Result<f64, String> {
    let (value, suffix) = split_number(word.text()).ok_or(format!("{word} is not a number"))?;
    if !value.is_finite() {
        return Err(format!("{word} is not a finite number"));
    }
    if value.abs() as f32 > limits::MAGNITUDE {
        return Err(format!("{word} is too large: the limit is {:e}", limits::MAGNITUDE));
    }
    if !["", "f", "F"].contains(&suffix) {
        warnings
            .push((word.clone(), format!("{word} is read as {value}: its letters are ignored")));
    }
    Ok(value)
}
