//! Text in a Mermaid diagram.

use crate::base::Escaped;

/// Writes as an entity, such as `#59;`, whatever Mermaid could take for syntax, Markdown or HTML.
pub(super) fn text(plain: &str) -> String {
    let chars: Vec<char> = Escaped(plain).to_string().chars().collect();
    let is_in_word = |index: usize| chars.get(index).is_some_and(|c| c.is_alphanumeric());
    let mut text = String::new();
    for (index, &c) in chars.iter().enumerate() {
        let is_harmless = match c {
            ' ' => index > 0,
            '_' | '.' | '-' => index > 0 && is_in_word(index + 1) && (is_in_word(index - 1) || chars[index - 1] == ']'),
            ']' => chars.get(index + 1) != Some(&'('),
            '[' => index > 0,
            '(' | ')' | ',' | '=' | '→' | '✗' => true,
            _ => c.is_alphanumeric(),
        };
        match is_harmless {
            true => text.push(c),
            false => text.push_str(&format!("#{};", u32::from(c))),
        }
    }
    text
}

pub(super) fn lines(lines: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    lines.into_iter().map(|line| text(line.as_ref())).collect::<Vec<_>>().join("<br/>")
}
