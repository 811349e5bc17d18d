//! Which values in a project's `copy` files are secrets, and finding those in a text.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::{Arc, LazyLock};

use concierge_ports::outbound::secrets::CopiedFile;
use regex::Regex;
use secrecy::{ExposeSecret, SecretString};

use crate::text;
use crate::text::copy_syntax::{self, Entry};

/// In bytes. A shorter value occurs in any text by chance.
const SHORTEST: usize = 4;
const SHORTEST_KEY: usize = 8;
const SHORTEST_RANDOM: usize = 10;
/// A shorter value counts only as a whole word.
const FOUND_ANYWHERE_FROM: usize = 12;
/// How often a random value goes from a letter to a digit, back, or from a small letter to a capital.
const RANDOM_TURNS: usize = 4;

/// These three are compared with the words of a name.
const PASSWORDS: &str = "pass pwd pw pin password passwd passphrase passcode secret";
const KEYS: &str = "key token salt pepper auth authorization credential cookie signature sig";
/// A name that ends so is about a secret, and holds none.
const ABOUT: &str = "host hostname server domain endpoint port file path dir directory name user username id arn \
    region bucket model version sha commit type mode algorithm provider driver backend header prefix issuer audience \
    scope policy method length ttl timeout expiry lifetime enabled required";
/// As in `SORT_KEY`.
const OTHER_KEYS: &str = "sort cache primary foreign partition routing public publishable";
/// What stands in a settings file where nobody has chosen a secret.
const HARMLESS: &str = "true false null none undefined empty enabled disabled required optional default localhost \
    127.0.0.1 0.0.0.0 development production staging local test testing example sample dummy demo todo changeme \
    change-me change_me changeit placeholder password passwd pass secret token admin root user guest postgres mysql \
    redis mongo";

fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed.eq_ignore_ascii_case(word))
}

/// What a name says of its value.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Password,
    Key,
    Description,
    Unknown,
}

fn role(name: &str) -> Role {
    static WORD: LazyLock<Regex> = LazyLock::new(|| text::pattern("[A-Z]?[a-z]+|[A-Z]+"));
    let words: Vec<_> = WORD.find_iter(name).map(|word| word.as_str().to_ascii_lowercase()).collect();
    // `PGPASSWORD` and `apikey` are written as one word, and `bypass` or `monkey` is none of these.
    let is_one_of = |list: &str, word: &str| {
        let is_it = |listed: &str, word: &str| word == listed || listed.len() > 4 && word.ends_with(listed);
        let singular = word.strip_suffix('s').unwrap_or(word);
        list.split(' ').any(|listed| is_it(listed, word) || is_it(listed, singular))
    };
    let is_key = |word: &str| is_one_of(KEYS, word) || is_among("apikey accesskey secretkey privatekey", word);
    match &words[..] {
        [.., last] if is_one_of(PASSWORDS, last) => Role::Password,
        [.., last] if is_among(ABOUT, last) => Role::Description,
        [.., before, last] if last == "key" && is_among(OTHER_KEYS, before) => Role::Description,
        [.., last] if is_key(last) => Role::Key,
        // As in `DB_PASSWORD_STAGING` or `API_KEY_OLD`.
        all if all.iter().any(|word| is_among("password passwd secret token key", word)) => Role::Key,
        _ => Role::Unknown,
    }
}

fn looks_random(value: &str) -> bool {
    let is_turn = |pair: &&[u8]| match **pair {
        [left, right] if left.is_ascii_alphanumeric() && right.is_ascii_alphanumeric() => {
            left.is_ascii_digit() != right.is_ascii_digit() || left.is_ascii_lowercase() && right.is_ascii_uppercase()
        }
        _ => false,
    };
    let turns = value.as_bytes().windows(2).filter(is_turn).count();
    // A long name in camel case has as many turns, but further apart.
    let is_dense = 5 * turns >= value.len() || value.contains(|letter: char| letter.is_ascii_digit());
    value.len() >= SHORTEST_RANDOM && turns >= RANDOM_TURNS && is_dense && !value.contains(char::is_whitespace)
}

/// A word that says nothing, a placeholder, the name of another variable, a path, or a URL, whose parts are judged.
pub fn is_harmless(value: &str) -> bool {
    static STAND_IN: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(r"^(?:\$\{.*\}?|\$[A-Z_]+|\{\{.*|<.*>|(?:your|YOUR)[-_ ].*|[xX*.#_-]+|[a-z][a-z0-9+.-]*://.*)$")
    });
    let is_path = ["/", "./", "../", "~/"].iter().any(|start| value.starts_with(start)) && !looks_random(value);
    value.len() < SHORTEST || is_among(HARMLESS, value) || is_path || STAND_IN.is_match(value)
}

/// `open` holds the values that the file also has under a name that is no secret's, as a user's name may be.
fn is_secret(Entry { name, value }: &Entry, open: &BTreeSet<&str>) -> bool {
    let is_word = value.chars().all(|letter| letter.is_ascii_lowercase() || "-_".contains(letter));
    let is_number = value.parse::<u32>().is_ok();
    match role(name) {
        _ if is_harmless(value) || is_word && open.contains(value.as_str()) => false,
        Role::Password => true,
        Role::Key => !is_number && (value.len() >= SHORTEST_KEY || value.contains(char::is_numeric)),
        Role::Unknown => looks_random(value),
        Role::Description => false,
    }
}

fn secrets_in(content: &[u8]) -> BTreeSet<String> {
    let entries = copy_syntax::entries(content);
    let is_open = |entry: &&Entry| role(&entry.name) == Role::Description;
    let open = entries.iter().filter(is_open).map(|entry| entry.value.as_str()).collect();
    let mut secrets = BTreeSet::new();
    for entry in &entries {
        if is_secret(entry, &open) {
            secrets.insert(entry.value.clone());
        }
        // As in `Bearer …`, or a list.
        let parts = entry.value.split([' ', ',', '"', '[', ']']).filter(|_| role(&entry.name) != Role::Description);
        secrets.extend(parts.filter(|part| looks_random(part) && !is_harmless(part)).map(Into::into));
    }
    secrets
}

/// As it is, in a JSON string, and in a URL.
fn spellings(value: &str) -> BTreeSet<String> {
    let in_url = |byte: u8| match byte.is_ascii_alphanumeric() || b"-._~".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    let in_json = value.replace('\\', r"\\").replace('"', "\\\"");
    [value.to_owned(), in_json, value.bytes().map(in_url).collect()].into()
}

#[derive(Clone)]
struct CopyValue {
    secret: SecretString,
    file: Arc<str>,
}

/// They are sorted by their first bytes, so that one pass over a text finds any number of them.
#[derive(Clone, Default)]
pub struct CopyValues(BTreeMap<[u8; SHORTEST], Vec<CopyValue>>);

impl CopyValues {
    pub fn learn(&mut self, CopiedFile { path, content }: &CopiedFile) {
        let file: Arc<str> = path.as_str().into();
        for spelling in secrets_in(content).iter().flat_map(|value| spellings(value)) {
            let Some(start) = spelling.as_bytes().first_chunk() else { continue };
            let alike = self.0.entry(*start).or_default();
            if alike.iter().all(|known| known.secret.expose_secret() != spelling) {
                alike.push(CopyValue { secret: spelling.into(), file: file.clone() });
            }
        }
    }

    /// Where each is in the text, with the path of the file that it is from.
    pub fn find(&self, text: &str) -> Vec<(Range<usize>, &str)> {
        let (bytes, mut found) = (text.as_bytes(), Vec::new());
        if self.0.is_empty() {
            return found;
        }
        let is_word = |at: Option<usize>| at.and_then(|at| bytes.get(at)).is_some_and(u8::is_ascii_alphanumeric);
        let follows_escape = |at: usize| bytes[..at].ends_with(br"\n") || bytes[..at].ends_with(br"\t");
        let is_edge = |at: usize| !(is_word(at.checked_sub(1)) && is_word(Some(at))) || follows_escape(at);
        for (at, start) in bytes.windows(SHORTEST).enumerate() {
            for CopyValue { secret, file } in self.0.get(start).into_iter().flatten() {
                let secret = secret.expose_secret().as_bytes();
                let end = at + secret.len();
                let may_be_here = secret.len() >= FOUND_ANYWHERE_FROM || is_edge(at) && is_edge(end);
                if may_be_here && bytes[at..].starts_with(secret) {
                    found.push((at..end, &**file));
                }
            }
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn found<'a>(content: &[u8], text: &'a str) -> Vec<&'a str> {
        let mut values = CopyValues::default();
        values.learn(&CopiedFile { path: ".env".into(), content: content.into() });
        values.find(text).into_iter().filter_map(|(span, _)| text.get(span)).collect()
    }

    #[test]
    fn a_password_is_found_in_each_kind_of_file() {
        let files = [
            "DB_PASSWORD=*",
            "\u{feff}DB_PASSWORD=*\r\nPORT=3000\r\n",
            "export PGPASSWORD='*' # ours",
            "  db.pass = \"*\"",
            "DB_PASSWORD=* # ours",
            "# OLD_SECRET=*",
            "export USER=app SMTP_PWD=* PORT=25",
            "DB_PASSWORD_STAGING=*",
            "DATABASE_URL=postgres://app:*@db.internal:5432/app?sslmode=require",
            "REDIS_URL=\"redis://:*@localhost\"",
            "JDBC=jdbc:postgresql://db/app?user=app&password=*",
            "CONNECTION=\"Server=db;User Id=app;Password=*;Encrypt=true\"",
            "CONFIG={\"user\":\"app\",\"password\":\"*\"}",
            "{\n  \"db\": [{\"user\": \"app\", \"adminPassword\": \"*\"}]\n}",
            "\u{feff}{\"url\": \"amqp://app:*@queue\"}",
            "{ // Not JSON\n  \"password\": \"*\",\n}",
            "db:\n  user: app\n  password: *\n",
            "db: {user: app, password: *}",
            "password: >-\n  *\nport: 3000",
            "api_keys:\n- *\n",
            "environment:\n  - MYSQL_ROOT_PASSWORD=*",
            "[db]\npassword = \"\"\"*\"\"\"",
            "<server><id>a</id><password>*</password></server>",
            "<add key=\"SmtpPassword\" value=\"*\" />",
            "define('DB_PASSWORD', '*');",
            "'password' => '*',",
            "machine example.com login app password *",
            "//registry.example/:_authToken=*",
            "localhost:5432:app:app:*",
        ];
        for (file, password) in files.iter().flat_map(|file| ["swordfish", "Tr0ub4dor!3"].map(|it| (file, it))) {
            let text = format!("On localhost:3000, app has {password}.");
            assert_eq!(found(file.replace('*', password).as_bytes(), &text), [password], "{file}");
        }
        let wide: Vec<_> = "\u{feff}PASSWORD=密码是芝麻\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(found(&wide, "用密码是芝麻登录"), ["密码是芝麻"]);
    }

    #[test]
    fn a_value_is_found_however_it_is_escaped() {
        for (file, quoted) in [
            ("URL=mysql://app:p%40ss%2Fw0rd@db", "p@ss/w0rd"),
            ("URL=mysql://app:p@ss/w0rd@db/app", "p@ss/w0rd"),
            ("PASSWORD=p@ss/w0rd", "p%40ss%2Fw0rd"),
            (r#"PASSWORD="say \"when\" now""#, r#"say "when" now"#),
            (r#"PASSWORD='say "when" now'"#, r#"say \"when\" now"#),
            ("password: 'it''s mine'", "it's mine"),
            ("PASSWORD=correct horse battery", "correct horse battery"),
            ("PASSWORD=a#b;c,d", "a#b;c,d"),
        ] {
            assert_eq!(found(file.as_bytes(), &format!("It is correct: {quoted} ")), [quoted], "{file}");
        }
    }

    #[test]
    fn a_random_value_is_found_under_any_name_or_none() {
        let random = "9f3b".repeat(2) + "c71e0a5d";
        for file in ["*\n", "MAILER=*", "HOOK=https://chat.example/services/*", "DSN=https://*@errors.example/4"] {
            assert_eq!(found(file.replace('*', &random).as_bytes(), &format!("x{random}x")), [&random], "{file}");
        }
        assert!(found(format!("Authorization: Bearer {random}").as_bytes(), &random).contains(&random.as_str()));
    }

    #[test]
    fn harmless_values_are_left_alone() {
        let file = "DEBUG=true\nPORT=3000\nHOST=localhost\nNODE_ENV=development\nAPP_NAME=widgets\nMAX_TOKENS=4096
            DATABASE_URL=postgres://postgres:postgres@localhost:5432/widgets_dev\nDB_USER=shop\nDB_PASSWORD=shop
            API=https://api.example.com:8443/v1/users/@me\nMODEL=claude-3-5-sonnet-20241022\nTOKEN_TTL=86400
            API_KEY=your-key-here\nSECRET=${OTHER}\nKEY_FILE=./certs/dev.pem\nSORT_KEY=created_at\nBYPASS=always
            REQUIRE_PASSWORD=false\nPASSWORD_MIN_LENGTH=1000\nAUTH_PROVIDER=keycloak\nSMTP_PASSWORD=\nTZ=Europe/Berlin
            MAIL_FROM=noreply@example.com\nHANDLER=useTheNewCheckoutFlowForEveryone\n# Set the password before you start";
        assert_eq!(found(file.as_bytes(), file), [""; 0]);
        assert_eq!(found(b"URL=postgres://widgets:widgets@localhost/widgets", "acme/widgets"), [""; 0]);
        assert_eq!(found(b"PIN=4821", "Lines 14821 and 48210"), [""; 0]);
        assert_eq!(found(b"\0PASSWORD=swordfish", "swordfish"), [""; 0]);
    }

    proptest! {
        #[test]
        fn any_file_gives_places_that_are_in_the_text(file in r#"(password|=|:|"|'|\\|%|@|://|密| |\n|[a-c1-3]){0,40}"#) {
            let mut values = CopyValues::default();
            values.learn(&CopiedFile { path: String::new(), content: file.clone().into() });
            prop_assert!(values.find(&file).into_iter().all(|(span, _)| file.get(span).is_some()));
        }
    }
}
