//! Rule strings, in the spellings that people use.

use super::Rule;
use crate::error::Error;

/// A status, and the cause in words that follow the rule's text.
pub type Refusal = (Error, &'static str);

const MALFORMED: Refusal = (Error::BadRule, "is malformed");

fn unsupported<T>(cause: &'static str) -> Result<T, Refusal> {
    Err((Error::UnsupportedRule, cause))
}

impl Rule {
    /// Reads `B3/S23`, `S23/B3`, `B3S23`, `23/3` (survival first) or `Life`, in either case.
    pub fn parse(text: &[u8]) -> Result<Self, Refusal> {
        let text = text.trim_ascii();
        if text.eq_ignore_ascii_case(b"life") {
            return Ok(Self::CONWAY);
        }
        refuse_other_families(text)?;
        let (first, rest) = field(text)?;
        let after_slash = rest.strip_prefix(b"/");
        let (second, rest) = field(after_slash.unwrap_or(rest))?;
        match rest.first().map(u8::to_ascii_uppercase) {
            None => {}
            Some(b'/') => return unsupported("has a third field, as Generations rules do"),
            Some(b'V' | b'H') if rest.len() == 1 => {
                return unsupported("uses a von Neumann or hexagonal neighbourhood");
            }
            Some(b'B' | b'S') => return Err(MALFORMED),
            Some(b'A'..=b'Z' | b'-') => {
                return unsupported("has letters after its digits, as isotropic rules do");
            }
            Some(_) => return Err(MALFORMED),
        }
        let birth_first = match (first.is_birth, second.is_birth) {
            (Some(one), Some(other)) if one == other => return Err(MALFORMED),
            (Some(is_birth), _) => is_birth,
            (None, _) if after_slash.is_none() => return Err(MALFORMED),
            (None, label) => label == Some(false),
        };
        let (birth, survival) = if birth_first { (first, second) } else { (second, first) };
        Ok(Self { birth: birth.counts, survival: survival.counts })
    }
}

fn refuse_other_families(text: &[u8]) -> Result<(), Refusal> {
    let is_label = |byte: &u8| b"BSbs".contains(byte);
    let mut letters = text.iter().take_while(|byte| byte.is_ascii_alphabetic());
    match text {
        [b'R' | b'r', b'0'..=b'9', ..] => unsupported("is a Larger than Life rule"),
        _ if !letters.all(is_label) => unsupported("is a name, not a B/S rule"),
        _ => Ok(()),
    }
}

struct Field {
    /// What its label says, if it has one.
    is_birth: Option<bool>,
    counts: u16,
}

/// An optional B or S and its digits, and the text that follows them.
fn field(text: &[u8]) -> Result<(Field, &[u8]), Refusal> {
    let (is_birth, mut rest) = match text.trim_ascii_start() {
        [b'B' | b'b', rest @ ..] => (Some(true), rest),
        [b'S' | b's', rest @ ..] => (Some(false), rest),
        rest => (None, rest),
    };
    let mut counts = 0;
    while let [digit @ b'0'..=b'9', after @ ..] = rest.trim_ascii_start() {
        if *digit == b'9' {
            return Err((Error::BadRule, "has a 9, but a cell has only 8 neighbours"));
        }
        counts |= 1 << (digit - b'0');
        rest = after;
    }
    Ok((Field { is_birth, counts }, rest.trim_ascii_start()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<String, Error> {
        let rule = Rule::parse(text.as_bytes()).map_err(|(status, _)| status)?;
        Ok(rule.to_string())
    }

    #[test]
    fn spellings() {
        let life =
            "B3/S23|b3/s23|23/3|S23/B3|B3S23|s23b3|Life|LIFE|B33/S322| B3 / S23 |B3/23|3/S23";
        for text in life.split('|') {
            assert_eq!(parse(text).as_deref(), Ok("B3/S23"), "{text}");
        }
        for (text, rule) in [
            ("B2/S", "B2/S"),
            ("/2", "B2/S"),
            ("B3", "B3/S"),
            ("S23", "B/S23"),
            ("23/B3", "B3/S23"),
            ("/", "B/S"),
            ("BS", "B/S"),
            ("B876543210/S08", "B012345678/S08"),
        ] {
            assert_eq!(parse(text).as_deref(), Ok(rule), "{text}");
        }
    }

    #[test]
    fn refusals() {
        for text in "|3|B39/S23|B3/S9|B3/B3|S2S3|23B3|B3/S23B|B3/S23:T5,5|B3,S23|?".split('|') {
            assert_eq!(parse(text), Err(Error::BadRule), "{text}");
        }
        let others = "B2-a/S12|B3/S2ae3|B2/S34H|B2/S013V|345/2/4|B2/S/C3|R5,C0,M1,S34..58,B34..45,NM\
                      |Seeds|HighLife|LifeHistory|W110|B3/S23History";
        for text in others.split('|') {
            assert_eq!(parse(text), Err(Error::UnsupportedRule), "{text}");
        }
        for (text, cause) in [("Seeds", "name"), ("B2/S3H", "hexagonal"), ("B2/S3Ha", "letters")] {
            assert!(Rule::parse(text.as_bytes()).unwrap_err().1.contains(cause), "{text}");
        }
    }
}
