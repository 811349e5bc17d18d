use concierge_ports::outbound::sandbox::Variables;
use url::Url;

use super::Settings;
use crate::user::testing::user;

fn read(files: &[(&str, &str)], variables: &[(&str, &str)]) -> Settings {
    let rules = Variables { allowed: vec!["PIP_*".into()], ..Variables::default() };
    let (_root, user) = user(files, variables);
    let mut settings = Settings::read(&user, &rules);
    // The machine's own settings under /etc are read too.
    settings.indexes.retain(|index| index.host_str().unwrap().ends_with(".test"));
    settings
}

#[test]
fn the_indexes_are_those_of_package_managers_alone() {
    let files = [
        (
            ".npmrc",
            "\u{feff}registry=https://npm.test/\r\n# registry=https://old.test/\r\nproxy=http://proxy.test:1\r\n",
        ),
        (".cargo/config.toml", "[source.m]\nregistry = \"sparse+https://cargo.test/index/\"\n"),
        (".m2/settings.xml", "<settings xmlns=\"http://schema.test\">\n<url>https://maven.test/a</url></settings>"),
        (".gitconfig", "[url \"https://git.test/\"]\n\tinsteadOf = g:\n"),
    ];
    let settings = read(&files, &[("PIP_INDEX_URL", "https://pip.test/simple"), ("OTHER_URL", "https://other.test")]);
    let hosts: Vec<_> = settings.indexes.iter().map(|index| index.host_str().unwrap()).collect();
    assert_eq!(hosts, ["npm.test", "cargo.test", "maven.test", "pip.test"]);
    assert_eq!(settings.proxy.url.as_deref(), Some("http://proxy.test:1"));
}

#[test]
fn a_login_goes_only_with_downloads_from_its_index() {
    let files = [
        (".npmrc", "@a:registry=https://m.test/npm/a\n//m.test/npm/:_authToken=${NPM_TOKEN}\n"),
        (".config/pip/pip.conf", "[global]\nindex-url = https://me:p%40ss@m.test/py/simple\n"),
        (".config/go/env", "GOPROXY=https://go.test/mod,direct\n"),
        (".netrc", "machine go.test login a password b\nmachine other.test login c password d\n"),
        (".cargo/config.toml", "[registries.my-own]\nindex = \"sparse+https://m.test/rs/index/\"\n"),
        (".cargo/credentials.toml", "[registries.my-own]\ntoken = \"for-cargo\"\n"),
    ];
    let settings = read(&files, &[("NPM_TOKEN", "for-npm")]);
    for (url, expected) in [
        ("https://m.test/npm/a/@a%2fb/-/b-1.tgz", Some("Bearer for-npm")),
        ("https://m.test/py/packages/a.whl", Some("Basic bWU6cEBzcw==")),
        ("https://go.test/mod/a/@v/list", Some("Basic YTpi")),
        ("https://m.test/rs/api/v1/crates/a/1/download", Some("for-cargo")),
        ("https://m.test/npm/projects/7/b-1.tgz", Some("Bearer for-npm")),
        ("https://m.test/npm/security/key", None),
        ("https://m.test/npm/a/-/npm/v1/tokens", None),
        ("https://m.test/npm/a/..%2f..%2fadmin", None),
        ("https://m.test/admin", None),
        ("http://m.test/npm/a", None),
        ("https://other.test/", None),
    ] {
        let login = settings.logins.iter().find(|login| login.covers(&Url::parse(url).unwrap()));
        assert_eq!(login.map(|login| login.header.as_str()), expected, "{url}");
    }
}

#[test]
fn a_proxy_is_never_taken_for_an_index() {
    let maven = "<!-- <proxy><host>example</host></proxy> -->\n<proxies><proxy><host>p.test</host><port>1</port></proxy></proxies>";
    for (name, text, indexes) in [
        (
            ".condarc",
            "proxy_servers:\n  http: http://p.test:1/\nchannels:\n- https://a.test\ncustom_channels:\n  x: https://b.test\n",
            2,
        ),
        (".yarnrc", "proxy \"http://p.test:1/\"\nregistry \"https://a.test\"\nhomepage \"https://c.test\"\n", 1),
        (
            ".pip/pip.conf",
            "[global]\nproxy = http://p.test:1/\nextra-index-url =\n  https://a.test\n  https://b.test\n",
            2,
        ),
        (
            ".cargo/config.toml",
            "[http]\nproxy = \"http://p.test:1/\"\n[source.crates-io]\nregistry = \"https://c.test\"\n",
            0,
        ),
        (".gitconfig", "[http \"https://c.test\"]\n\tproxy = http://c.test\n[http]\n\tproxy = http://p.test:1/\n", 0),
        (".m2/settings.xml", maven, 0),
    ] {
        let settings = read(&[(name, text)], &[]);
        let hosts: Vec<_> = settings.indexes.iter().map(|index| index.host_str().unwrap()).collect();
        assert_eq!(hosts, ["a.test", "b.test"][..indexes], "{name}");
        assert_eq!(settings.proxy.url.as_deref(), Some("http://p.test:1/"), "{name}");
    }
}
