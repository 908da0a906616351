use crate::{assert_masks, assert_unchanged};

fn redact(text: &str) -> String {
    proctor_redact::redact_personal(text, "/home/ada/").into_owned()
}

const PERSONAL: &[(&str, &str)] = &[
    ("Ada <ada.l+ci@mail.example.org>.", "Ada <«email»>."),
    (r"to:\nada@example.org", r"to:\n«email»"),
    (
        "call +44 20 7946 0958, or (202) 555-0142.",
        "call «phone», or «phone».",
    ),
    ("手机13800138000。", "手机«phone»。"),
    (
        "ids 000-12-3456 and 00000019900307123X",
        "ids «id-number» and «id-number»",
    ),
    (
        "cc -I/home/ada/include /home/ada",
        "cc -I«home»/include «home»",
    ),
    (
        r#"{"n":13800138000,"s":"a,13800138000"}"#,
        r#"{"n":"«phone»","s":"a,«phone»"}"#,
    ),
];

#[test]
fn personal_data_is_masked_only_when_asked() {
    assert_masks(redact, PERSONAL);
    for (text, _) in PERSONAL {
        assert_eq!(crate::redact(text), *text);
    }
}

#[test]
fn lookalikes_of_personal_data_are_left_alone() {
    assert_unchanged(
        redact,
        "git@example.com:a/b.git left-pad@1.3.0 icon@2x.png @scope/name
/home/adam/notes
at 1767225600000 or 1767225600, 0.13800138000
+2026-01-31 09:30:00 +0100
3f2504e0-4f89-11d3-9a0c-138001380001 192.168.100.1000x",
    );
}

#[test]
fn a_home_at_the_root_masks_no_path() {
    assert_eq!(
        proctor_redact::redact_personal("/usr/bin /", "/"),
        "/usr/bin /"
    );
}

#[test]
fn a_phone_number_ends_before_the_next_number() {
    assert_masks(
        redact,
        &[("+44 20 7946 0958 000-12-3456", "«phone» «id-number»")],
    );
}

#[test]
fn a_masked_address_gives_a_url_no_new_password() {
    assert_masks(redact, &[("a://:b@$(ada@example.org", "a://:b@$(«email»")]);
}

#[test]
fn the_quotes_around_a_masked_number_start_no_cookie() {
    assert_masks(
        redact,
        &[(
            r#"Cookie:a="""",13800138000=q"#,
            r#"Cookie:a="""","«phone»"=q"#,
        )],
    );
    assert_masks(
        redact,
        &[(
            r#"Cookie:a="""",13800138000 c=d"#,
            r#"Cookie:a="""","«phone»" c=d"#,
        )],
    );
}

#[test]
fn a_mask_on_the_next_line_spares_no_number() {
    assert_masks(
        redact,
        &[("13800138000\n[REDACTED:email]", "«phone»\n«email»")],
    );
}

#[test]
fn a_masked_parameter_name_leaves_its_header_as_it_was_judged() {
    assert_masks(
        redact,
        &[(
            "Authorization:Beare83e ghp_<20>=/",
            "Authorization:Beare83e «github»=/",
        )],
    );
}

#[test]
fn json_stays_valid_after_any_run_of_backslashes() {
    for backslashes in [0, 127, 128, 500] {
        let run = "\\".repeat(backslashes);
        let document = serde_json::json!([
            format!("{run}\""),
            13800138000_u64,
            format!("{run}\nada@example.com")
        ]);
        let masked: serde_json::Value = redact(&document.to_string()).parse().unwrap();
        assert_eq!(masked[1], "[REDACTED:phone]");
    }
}
