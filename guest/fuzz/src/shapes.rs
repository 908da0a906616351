use proctor_shapes::Shape;

/// The input's first line is the file's path, and the rest is its content.
///
/// How an editor saves the file changes no shape, and a shape comes back from the store as it went in.
pub(crate) fn check(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let (path, content) = text.split_once('\n').unwrap_or(("test_a.py", &text));
    let shape = Shape::of(path, content.as_bytes());
    Shape::of_pieces(path, &[content, content]);
    let stored = serde_json::to_string(&shape).unwrap();
    assert_eq!(serde_json::from_str::<Shape>(&stored).unwrap(), shape);
    if !content.contains(['\r', '\0']) {
        let saved = format!("\u{feff}{}", content.replace('\n', "\r\n"));
        assert_eq!(Shape::of(path, saved.as_bytes()), shape);
    }
}
