//! Names and passwords that nobody can guess.

pub fn word() -> Result<String, &'static str> {
    let mut bytes = [0; 16];
    let random = rustls::crypto::aws_lc_rs::default_provider().secure_random;
    random.fill(&mut bytes).map_err(|_| "the system gave no random bytes")?;
    Ok(format!("{:032x}", u128::from_ne_bytes(bytes)))
}
