//! Splitting a script into words and commands. Any text is accepted, even one that no shell could parse.

use std::iter::Peekable;
use std::mem::take;
use std::str::Chars;

use super::programs::Program;

/// How deeply command substitutions may be nested.
const MAX_DEPTH: usize = 20;

/// Lists every word that could be a path, in any language. A quoted text also counts as one word, since a path may
/// contain a space.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    let plain = text.split(|ch: char| ch.is_whitespace() || "\"'`;&|<>=(){},!".contains(ch));
    let quoted = text.split(['"', '\'']).skip(1).step_by(2).filter(|word| word.contains('/') && !word.contains('\n'));
    plain.chain(quoted).filter(|word| !word.is_empty())
}

/// Splits a shell script into simple commands, each as a list of words without quotes, comments and redirections. A
/// substitution becomes a command of its own, and is replaced by `$_` in its word.
pub fn calls(script: &str) -> Vec<Vec<String>> {
    let mut calls = Vec::new();
    read(&mut script.chars().peekable(), None, 0, &mut calls);
    calls.retain(|call| !call.is_empty());
    calls
}

fn read(chars: &mut Peekable<Chars<'_>>, end: Option<char>, depth: usize, calls: &mut Vec<Vec<String>>) {
    let mut call = Vec::new();
    let mut word = String::new();
    let mut quote = None;
    let mut is_redirected = false;
    let mut documents = Vec::new();
    let mut is_in_array = false;
    let mut line_start = calls.len();
    while let Some(ch) = chars.next() {
        match (ch, quote) {
            _ if quote == Some(ch) => quote = None,
            (_, Some('\'')) => word.push(ch),
            (')', None) if is_in_array => (word, is_in_array) = (String::new(), false),
            (_, None) if end == Some(ch) => break,
            ('\\', _) => word.extend(chars.next().filter(|escaped| *escaped != '\n')),
            ('$' | '`', _) if depth < MAX_DEPTH && (ch == '`' || chars.next_if_eq(&'(').is_some()) => {
                read(chars, Some(if ch == '`' { '`' } else { ')' }), depth + 1, calls);
                word += "$_";
            }
            (_, Some(_)) => word.push(ch),
            ('\'' | '"', None) => quote = Some(ch),
            ('#', None) if word.is_empty() => while chars.next_if(|next| *next != '\n').is_some() {},
            ('(', None) if word.ends_with('=') => is_in_array = true,
            (_, None) if is_in_array && ch.is_whitespace() => word.clear(),
            (_, None) if ch.is_whitespace() || ";&|()<>".contains(ch) => {
                let is_arrow = "<>".contains(ch);
                if !word.is_empty() {
                    let is_descriptor = is_arrow && word.parse::<u8>().is_ok();
                    call.extend(Some(take(&mut word)).filter(|_| !take(&mut is_redirected) && !is_descriptor));
                }
                if ch == '<' && chars.next_if_eq(&'<').is_some() {
                    if chars.next_if_eq(&'<').is_none() {
                        documents.push(delimiter(chars));
                    }
                } else if is_arrow {
                    // The file after `<` stays among the words, since a shell may read its script from that file.
                    is_redirected = chars.next_if_eq(&'&').is_some() || ch == '>';
                } else if "\n;&|()".contains(ch) {
                    calls.push(take(&mut call));
                    is_redirected = false;
                }
                if ch == '\n' {
                    let is_shell = |word: &String| Program::of(word) == Some(Program::Shell);
                    let is_script = calls.iter().skip(line_start).flatten().any(is_shell);
                    for delimiter in take(&mut documents) {
                        here_document(chars, &delimiter, is_script, depth, calls);
                    }
                    line_start = calls.len();
                }
            }
            (_, None) => word.push(ch),
        }
    }
    call.extend(Some(word).filter(|word| !word.is_empty() && !is_redirected));
    calls.push(call);
}

/// Reads the delimiter after `<<`, including its quotes.
fn delimiter(chars: &mut Peekable<Chars<'_>>) -> String {
    chars.next_if_eq(&'-');
    while chars.next_if(|next| " \t".contains(*next)).is_some() {}
    std::iter::from_fn(|| chars.next_if(|next| !next.is_whitespace() && !";&|()<>".contains(*next))).collect()
}

/// Consumes a here-document. It contributes commands only if it is fed to a shell, or has substitutions. If no line
/// ends it, the `<<` was a shift operator, and nothing is consumed.
fn here_document(
    chars: &mut Peekable<Chars<'_>>,
    delimiter: &str,
    is_script: bool,
    depth: usize,
    calls: &mut Vec<Vec<String>>,
) {
    let mut rest = chars.clone();
    let mut text = String::new();
    let last = delimiter.replace(['\'', '"', '\\'], "");
    loop {
        if rest.peek().is_none() {
            return;
        }
        let line: String = rest.by_ref().take_while(|ch| *ch != '\n').collect();
        if line.trim() == last {
            break;
        }
        text.extend([line.as_str(), "\n"]);
    }
    *chars = rest;
    if depth < MAX_DEPTH && is_script {
        read(&mut text.chars().peekable(), None, depth + 1, calls);
    } else if depth < MAX_DEPTH && last == delimiter {
        // An unquoted here-document is expanded like a word in double quotes. That word is parsed as the last call, and
        // is then dropped because it is not a command.
        read(&mut format!("\"{}\"", text.replace('"', "")).chars().peekable(), None, depth + 1, calls);
        calls.pop();
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_script_is_split_as_a_shell_would() {
        let script = "a 'b c' \\\n d 2>&1 > out | e # it's f\n. \"$(dirname \"$0\")/g\" && (h `i`)";
        let calls: Vec<_> = super::calls(script).iter().map(|call| call.join(",")).collect();
        assert_eq!(calls, ["a,b c,d", "e", "dirname,$0", ".,$_/g", "i", "h,$_"]);
    }
}
