//! The words of a script. Any text gives some, so a script that no shell would take is no error.

use std::iter::Peekable;
use std::mem::take;
use std::str::Chars;

use super::programs::Program;

/// Of substitutions in one another.
const DEEPEST: usize = 20;

/// Every word that could be a path, in any language. Those between quotes count whole too, since a path may have a space.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    let plain = text.split(|letter: char| letter.is_whitespace() || "\"'`;&|<>=(){},!".contains(letter));
    let quoted = text.split(['"', '\'']).skip(1).step_by(2).filter(|word| word.contains('/') && !word.contains('\n'));
    plain.chain(quoted).filter(|word| !word.is_empty())
}

/// The simple commands of a shell script, each as its words, without quotes, comments and redirections. A substitution is
/// a command of its own, and stands in its word as `$_`.
pub fn calls(script: &str) -> Vec<Vec<String>> {
    let mut calls = Vec::new();
    read(&mut script.chars().peekable(), None, 0, &mut calls);
    calls.retain(|call| !call.is_empty());
    calls
}

fn read(letters: &mut Peekable<Chars<'_>>, end: Option<char>, depth: usize, calls: &mut Vec<Vec<String>>) {
    let (mut call, mut word, mut quote, mut is_redirected) = (Vec::new(), String::new(), None, false);
    let (mut documents, mut is_in_array, mut line_start) = (Vec::new(), false, calls.len());
    while let Some(letter) = letters.next() {
        match (letter, quote) {
            _ if quote == Some(letter) => quote = None,
            (_, Some('\'')) => word.push(letter),
            (')', None) if is_in_array => (word, is_in_array) = (String::new(), false),
            (_, None) if end == Some(letter) => break,
            ('\\', _) => word.extend(letters.next().filter(|escaped| *escaped != '\n')),
            ('$' | '`', _) if depth < DEEPEST && (letter == '`' || letters.next_if_eq(&'(').is_some()) => {
                read(letters, Some(if letter == '`' { '`' } else { ')' }), depth + 1, calls);
                word += "$_";
            }
            (_, Some(_)) => word.push(letter),
            ('\'' | '"', None) => quote = Some(letter),
            ('#', None) if word.is_empty() => while letters.next_if(|next| *next != '\n').is_some() {},
            ('(', None) if word.ends_with('=') => is_in_array = true,
            (_, None) if is_in_array && letter.is_whitespace() => word.clear(),
            (_, None) if letter.is_whitespace() || ";&|()<>".contains(letter) => {
                let is_arrow = "<>".contains(letter);
                if !word.is_empty() {
                    let is_descriptor = is_arrow && word.parse::<u8>().is_ok();
                    call.extend(Some(take(&mut word)).filter(|_| !take(&mut is_redirected) && !is_descriptor));
                }
                if letter == '<' && letters.next_if_eq(&'<').is_some() {
                    if letters.next_if_eq(&'<').is_none() {
                        documents.push(delimiter(letters));
                    }
                } else if is_arrow {
                    // What a shell reads from a file is its script.
                    is_redirected = letters.next_if_eq(&'&').is_some() || letter == '>';
                } else if "\n;&|()".contains(letter) {
                    calls.push(take(&mut call));
                    is_redirected = false;
                }
                if letter == '\n' {
                    let is_shell = |word: &String| Program::of(word) == Some(Program::Shell);
                    let is_script = calls.iter().skip(line_start).flatten().any(is_shell);
                    for delimiter in take(&mut documents) {
                        here_document(letters, &delimiter, is_script, depth, calls);
                    }
                    line_start = calls.len();
                }
            }
            (_, None) => word.push(letter),
        }
    }
    call.extend(Some(word).filter(|word| !word.is_empty() && !is_redirected));
    calls.push(call);
}

/// The word after `<<`, with its quotes.
fn delimiter(letters: &mut Peekable<Chars<'_>>) -> String {
    letters.next_if_eq(&'-');
    while letters.next_if(|next| " \t".contains(*next)).is_some() {}
    std::iter::from_fn(|| letters.next_if(|next| !next.is_whitespace() && !";&|()<>".contains(*next))).collect()
}

/// Reads past its text, which has commands only if a shell gets it, or in substitutions. If no line ends it, the `<<` was
/// a shift, and nothing is read.
fn here_document(
    letters: &mut Peekable<Chars<'_>>,
    delimiter: &str,
    is_script: bool,
    depth: usize,
    calls: &mut Vec<Vec<String>>,
) {
    let (mut rest, mut text, last) = (letters.clone(), String::new(), delimiter.replace(['\'', '"', '\\'], ""));
    loop {
        if rest.peek().is_none() {
            return;
        }
        let line: String = rest.by_ref().take_while(|letter| *letter != '\n').collect();
        if line.trim() == last {
            break;
        }
        text.extend([line.as_str(), "\n"]);
    }
    *letters = rest;
    if depth < DEEPEST && is_script {
        read(&mut text.chars().peekable(), None, depth + 1, calls);
    } else if depth < DEEPEST && last == delimiter {
        // It is expanded like a word in double quotes. That word is the last call, and no command.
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
