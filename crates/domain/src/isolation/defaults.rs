//! What a worker may reach with no grant. Paths are written as in a `FileRule`.

/// Where operating systems keep programs and their settings. An outside Ticket sees nothing else outside the home.
pub const SYSTEM: &[&str] = &[
    "/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/etc", "/opt", "/snap", "/nix/store",
    "/nix/var/nix/profiles", "/gnu/store", "/run/current-system", "/home/linuxbrew", "/var/lib/dpkg", "/var/lib/rpm",
    "/var/lib/ca-certificates", "/var/cache/fontconfig", "/System/Library", "/System/Cryptexes",
    "/System/Volumes/Preboot", "/Library", "/Applications", "/var/db/timezone", "/var/select",
];

/// Hidden from every Ticket. Programs keep their logins in the home's dot entries, and their sockets in the others.
pub const HIDDEN: &[&str] = &[
    "~", "/run", "/var/run", "/tmp", "$TMPDIR", "$TEMP", "$XDG_RUNTIME_DIR", "/mnt/wsl", "/mnt/wslg", "/mnt/c/Users",
    "~/.*", "$XDG_CONFIG_HOME", "$XDG_DATA_HOME", "$XDG_STATE_HOME", "$XDG_CACHE_HOME", "~/.local/share",
    // Where a service's variables are set, such as the Harness's own key.
    "/etc/systemd", "/etc/default", "/etc/sysconfig", "/etc/supervisor", "/etc/profile.d",
];

/// The home's ordinary folders and files, for the operator's Tickets.
pub const ORDINARY: &str = "~/[!.]*";

/// Entries of the home that have no dot, and still belong to programs.
pub const PROGRAM_DATA: &[&str] = &["~/Library", "~/snap", "~/AppData"];

/// They are named so that they stay hidden where a link or a variable leads to an ordinary folder, and so that no
/// grant is proposed for them.
pub const CREDENTIALS: &[&str] = &[
    "~/.ssh", "~/.ssh/*", "~/.gnupg", "~/.aws", "~/.aws/*", "~/.azure", "~/.kube", "~/.docker/config.json", "~/.netrc",
    "~/_netrc", "~/.pgpass", "~/.my.cnf", "~/.pypirc", "~/.git-credentials", "~/.vault-token", "~/.password-store",
    "~/.config/gh", "~/.config/gh/*", "~/.config/gcloud", "~/.config/git/credentials", "~/.cargo/credentials*",
    "~/.gem/credentials", "~/.local/share/keyrings", "~/.local/share/uv/credentials", "~/Library/Keychains",
    "~/.nvm/versions/node/*/etc", "/Library/Keychains", "/etc/environment", "/etc/apt/auth.conf", "/etc/apt/auth.conf.d",
    "$CARGO_HOME/credentials*", "$GNUPGHOME", "$KUBECONFIG", "$DOCKER_CONFIG", "$GH_CONFIG_DIR", "$CLOUDSDK_CONFIG",
    "$AZURE_CONFIG_DIR", "$AWS_CONFIG_FILE", "$AWS_SHARED_CREDENTIALS_FILE", "$GOOGLE_APPLICATION_CREDENTIALS", "$NETRC",
    "$PGPASSFILE", "$SSH_AUTH_SOCK",
    // The Harness reads its provider's key from this file in the folder where it was started.
    "$PWD/.env",
];

/// Each folder on `PATH` is readable too, with the libraries beside it.
pub const TOOLCHAINS: &[&str] = &[
    "~/.rustup", "~/.cargo/bin", "~/.nvm", "~/.fnm", "~/.volta", "~/.nodenv", "~/.bun/bin", "~/.bun/install/global",
    "~/.deno/bin", "~/.yarn/bin", "~/.config/yarn/global", "~/.pyenv", "~/.rbenv", "~/.rvm", "~/.goenv", "~/.gvm",
    "~/sdk", "~/go/bin", "~/.sdkman", "~/.jenv", "~/.jdks", "~/.asdf", "~/.ghcup", "~/.opam", "~/.elan", "~/.dotnet/sdk",
    "~/.pixi/bin", "~/.pixi/envs", "~/.conda/envs", "~/miniconda3", "~/anaconda3", "~/miniforge3", "~/micromamba",
    "~/.nix-profile", "~/.local/bin", "~/.local/lib", "~/.local/pipx", "~/.local/share/pipx", "~/.local/share/uv/python",
    "~/.local/share/uv/tools", "~/.local/share/mise/installs", "~/.local/share/mise/shims", "~/.local/share/fnm",
    "~/.local/share/pnpm/global", "~/.local/share/pnpm/.tools", "~/.local/share/pypoetry/venv", "~/.local/share/fonts",
    "~/.fonts", "~/.cache/ms-playwright", "~/.cache/puppeteer", "~/Library/Caches/ms-playwright", "~/Library/Java",
    "~/Library/Python", "~/.tool-versions", "~/.python-version", "~/.config/git/ignore", "~/.config/git/attributes",
    "~/.agents/skills", "~/.agents/skills/*",
    "$RUSTUP_HOME", "$NVM_DIR", "$VOLTA_HOME", "$PYENV_ROOT", "$RBENV_ROOT", "$ASDF_DIR", "$ASDF_DATA_DIR", "$GOROOT",
    "$JAVA_HOME", "$MAVEN_HOME", "$M2_HOME", "$GRADLE_HOME", "$ANDROID_HOME", "$DOTNET_ROOT", "$CONDA_PREFIX",
    "$VIRTUAL_ENV", "$PLAYWRIGHT_BROWSERS_PATH", "$PIP_FIND_LINKS", "$SSL_CERT_DIR",
];

/// The path, the locale, toolchains, mirrors and certificates. The sandbox sets the home and the proxy itself.
pub const VARIABLES: &[&str] = &[
    "PATH", "USER", "LOGNAME", "SHELL", "TERM", "TZ", "CI", "LANG", "LANGUAGE", "LC_*", "LOCALE_ARCHIVE",
    "CC", "CXX", "CFLAGS", "CXXFLAGS", "CPPFLAGS", "LDFLAGS", "CPATH", "LIBRARY_PATH", "LD_LIBRARY_PATH",
    "PKG_CONFIG_PATH", "MAKEFLAGS", "SDKROOT", "DEVELOPER_DIR", "GIT_EXEC_PATH", "GIT_AUTHOR_*", "GIT_COMMITTER_*",
    "GIT_CEILING_DIRECTORIES",
    "RUSTUP_*", "RUSTFLAGS", "CARGO_BUILD_JOBS", "CARGO_HTTP_*", "CARGO_NET_*", "CARGO_REGISTRIES_*",
    "NVM_DIR", "VOLTA_HOME", "NODE_PATH", "NODE_EXTRA_CA_CERTS", "NPM_CONFIG_*", "YARN_REGISTRY",
    "YARN_NPM_REGISTRY_SERVER", "COREPACK_NPM_REGISTRY", "PLAYWRIGHT_*", "PUPPETEER_*", "CHROME_BIN", "ELECTRON_MIRROR",
    "PYENV_ROOT", "PYENV_VERSION", "CONDA_PREFIX", "VIRTUAL_ENV", "PIP_*", "UV_*", "HF_ENDPOINT", "RBENV_ROOT",
    "ASDF_DIR", "ASDF_DATA_DIR", "GOROOT", "GOFLAGS", "GOTOOLCHAIN", "GOPROXY", "GONOPROXY", "GOPRIVATE", "GOSUMDB",
    "GONOSUMDB", "JAVA_HOME", "MAVEN_HOME", "M2_HOME", "GRADLE_HOME", "ANDROID_HOME", "DOTNET_ROOT",
    "SSL_CERT_FILE", "SSL_CERT_DIR", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "GIT_SSL_CAINFO", "NIX_SSL_CERT_FILE",
    // No program starts on Windows without these.
    "PATHEXT", "SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PROGRAMFILES*", "PROGRAMDATA", "PSMODULEPATH",
    "PROCESSOR_*", "NUMBER_OF_PROCESSORS", "OS", "USERNAME",
];

/// The Harness's tools that the sandbox can hold, and ours. `web_fetch` follows the rules of the network.
pub const TOOLS: &[&str] = &[
    "bash", "pwsh", "read", "read_image", "write", "edit", "glob", "grep", "job_output", "job_list", "job_kill", "skill",
    "todo_write", "subagent", "subagent_fork", "list_subagent_models", "list_agents", "send_message", "interrupt_agent",
    "web_fetch", "superagent_*",
];

/// These act outside the sandbox, so only the operator's Tickets have them.
pub const OPERATORS_TOOLS: &[&str] =
    &["web_search", "mcp__*", "list_mcp_resources", "list_mcp_resource_templates", "read_mcp_resource"];
