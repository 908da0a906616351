use proctor_evidence::claims::find;

/// A message's line endings change none of its claims, and each claim has a sentence to quote.
pub(crate) fn check(input: &[u8]) {
    let message = String::from_utf8_lossy(input);
    let claims = find(&message);
    assert!(claims.iter().all(|claim| !claim.text.is_empty()));
    if !message.contains('\r') {
        let with_crlf = find(&message.replace('\n', "\r\n"));
        assert!(
            claims
                .iter()
                .map(|claim| &claim.asserts)
                .eq(with_crlf.iter().map(|claim| &claim.asserts))
        );
    }
}
