//! A worker's bytes, served so that nothing in them can run with the Harness's login.

use axum::http::header::{CONTENT_DISPOSITION, CONTENT_SECURITY_POLICY, CONTENT_TYPE, X_CONTENT_TYPE_OPTIONS};
use axum::response::{IntoResponse, Response};
use concierge_ports::records::result::TEXT;

/// Only a picture keeps its type, which an `img` element needs. No script runs in one of those, even in an SVG.
/// Opened by itself, each is a download, and would be sandboxed if it were not.
pub fn response(name: &str, kind: &str, content: Vec<u8>) -> Response {
    let kind = match kind {
        "image/png" | "image/jpeg" | "image/gif" | "image/webp" | "image/avif" | "image/bmp" | "image/svg+xml" => kind,
        TEXT if name.to_lowercase().ends_with(".svg") => "image/svg+xml",
        TEXT => "text/plain; charset=utf-8",
        _ => "application/octet-stream",
    };
    let headers = [
        (CONTENT_TYPE, kind),
        (CONTENT_DISPOSITION, "attachment"),
        (CONTENT_SECURITY_POLICY, "sandbox; default-src 'none'; style-src 'unsafe-inline'"),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    (headers, content).into_response()
}
