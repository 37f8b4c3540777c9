//! Rewrites an expression's text into the body of a function.

use std::ops::Range;

use crate::limits;
use crate::ops::code::WgslError;
use crate::ops::inputs::Input;

/// The most literals that become data. A WGSL function's parameters are limited.
const MOST_NUMBERS: usize = 256;
const MOST_NESTING: i32 = 32;
/// The characters that end a comment in WGSL.
const LINE_BREAKS: [char; 7] = ['\n', '\x0b', '\x0c', '\r', '\u{85}', '\u{2028}', '\u{2029}'];

/// An expression whose names have become parameters, and whose decimal numbers have become data. Editing one of those
/// numbers therefore compiles no shader. A parameter's name is not the user's, which may be reserved in WGSL.
#[derive(Default)]
pub(super) struct ExpressionSource {
    pub wgsl: String,
    /// The parameters `motes_input_0` and so on.
    pub inputs: Vec<Input>,
    /// The components of the parameters `motes_numbers_0` and so on.
    pub numbers: Vec<f32>,
    /// Where each token starts in `wgsl`, and where it is in the user's text.
    tokens: Vec<(usize, Range<usize>)>,
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The length of the word, the number or the single character that `text` starts with.
fn token_length(text: &str) -> usize {
    let is_number =
        text.strip_prefix('.').unwrap_or(text).starts_with(|c: char| c.is_ascii_digit());
    let exponents =
        if text.starts_with("0x") || text.starts_with("0X") { ['p', 'P'] } else { ['e', 'E'] };
    let ends = |&(at, c): &(usize, char)| {
        let is_sign = matches!(c, '+' | '-') && text[..at].ends_with(exponents);
        !(is_word(c) || (is_number && (c == '.' || is_sign)))
    };
    match text.char_indices().find(ends) {
        Some((0, first)) => first.len_utf8(),
        end => end.map_or(text.len(), |(at, _)| at),
    }
}

impl ExpressionSource {
    /// `find` gives the input that a name stands for, or says why it cannot be read here. `None` leaves it to WGSL.
    pub fn new(
        text: &str,
        find: impl Fn(&str) -> Option<Result<Input, String>>,
    ) -> Result<Self, WgslError> {
        let refuse = |range, message: &str| Err(WgslError { range, message: message.into() });
        if text.len() > limits::EXPRESSION_BYTES {
            return refuse(
                0..0,
                &format!("an expression has at most {} bytes", limits::EXPRESSION_BYTES),
            );
        } else if text.trim().is_empty() {
            return refuse(0..0, "the expression is empty");
        }
        let (mut source, mut at, mut depth) = (Self::default(), 0, 0);
        while at < text.len() {
            let rest = &text[at..];
            let is_comment = rest.starts_with("//");
            let range = at..at
                + if is_comment {
                    rest.find(LINE_BREAKS).unwrap_or(rest.len())
                } else {
                    token_length(rest)
                };
            let token = &text[range.clone()];
            depth += i32::from(matches!(token, "(" | "[")) - i32::from(matches!(token, ")" | "]"));
            if matches!(token, ";" | "{" | "}" | "@") || rest.starts_with("/*") {
                return refuse(
                    range,
                    "an expression cannot have statements, blocks, attributes or block comments",
                );
            } else if !(0..=MOST_NESTING).contains(&depth) {
                return refuse(
                    range,
                    if depth < 0 {
                        "this bracket closes nothing"
                    } else {
                        "brackets are nested too deeply"
                    },
                );
            }
            let is_name = !text[..at].trim_end().ends_with('.')
                && !text[range.end..].trim_start().starts_with('(');
            let is_decimal =
                token.contains(['.', 'e', 'E']) && !token.starts_with(char::is_alphabetic);
            let number = token
                .trim_end_matches('f')
                .parse::<f32>()
                .ok()
                .filter(|number| is_decimal && number.is_finite());
            source.tokens.push((source.wgsl.len(), range.clone()));
            let replacement = match (find(token).filter(|_| is_name), number) {
                _ if is_comment => String::new(),
                (None, _) if token.starts_with("motes_") => {
                    return refuse(range, "names that begin with `motes_` are reserved");
                }
                (Some(Err(message)), _) => return refuse(range, &message),
                (Some(Ok(input)), _) => source.add_input(input),
                (None, Some(number)) if source.numbers.len() < MOST_NUMBERS => {
                    source.add_number(number)
                }
                _ => token.into(),
            };
            source.wgsl += &replacement;
            at = range.end;
        }
        if depth > 0 {
            refuse(text.len()..text.len(), "the expression ends before a bracket is closed")
        } else {
            Ok(source)
        }
    }

    fn add_input(&mut self, input: Input) -> String {
        let index =
            self.inputs.iter().position(|known| *known == input).unwrap_or(self.inputs.len());
        self.inputs.extend((index == self.inputs.len()).then_some(input));
        format!("motes_input_{index}")
    }

    fn add_number(&mut self, number: f32) -> String {
        let nth = self.numbers.len();
        self.numbers.push(number);
        format!("motes_numbers_{}[{}]", nth / 4, nth % 4)
    }

    /// The function's parameters: the inputs, and then the numbers in rows of four.
    pub fn parameters(&self) -> String {
        let inputs = self
            .inputs
            .iter()
            .enumerate()
            .map(|(nth, input)| format!("motes_input_{nth}: {}, ", input.wgsl_type()));
        inputs
            .chain(
                (0..self.numbers.len().div_ceil(4))
                    .map(|nth| format!("motes_numbers_{nth}: vec4f, ")),
            )
            .collect()
    }

    /// Converts a range of `wgsl` to one of the user's text.
    pub fn original(&self, range: Range<usize>) -> Range<usize> {
        let token_at = |offset: usize| {
            &self.tokens[self.tokens.partition_point(|token| token.0 <= offset) - 1].1
        };
        token_at(range.start).start..token_at(range.end.saturating_sub(1).max(range.start)).end
    }
}
