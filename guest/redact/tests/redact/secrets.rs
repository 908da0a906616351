use proctor_redact::{Findings, redact_counting};
use serde_json::{Value, json};

use crate::{assert_masks, fill, redact};

#[test]
fn tokens_are_found_after_escapes_colours_and_other_scripts() {
    assert_masks(
        redact,
        &[
            ("\x1b[1;32mghp_<36>\x1b[0m", "\x1b[1;32m«github»\x1b[0m"),
            (r"one\nghp_<36>\ntwo", r"one\n«github»\ntwo"),
            (r"\u001b[32mnpm_<36>", r"\u001b[32m«npm»"),
            ("next=a%3Dghp_<36>&b", "next=a%3D«github»&b"),
            (
                "{&quot;api_key&quot;:&quot;<24>&quot;}",
                "{&quot;api_key&quot;:&quot;«secret»&quot;}",
            ),
            ("DB_PASSWORD=<12>&quot;<12> up", "DB_PASSWORD=«password» up"),
            ("钥匙是sk-<32>，谢谢", "钥匙是«api-key»，谢谢"),
            ("eyJ<17>.eyJ<40>.<43>. Done", "«jwt». Done"),
            ("eyJ<30>..<16>.<80>.<22>", "«jwt»"),
            (
                "https://hooks.slack.com/services/T<8>/B<8>/<24>",
                "https://hooks.slack.com/services/«slack»",
            ),
        ],
    );
}

#[test]
fn values_of_secret_names_are_masked() {
    assert_masks(
        redact,
        &[
            (
                "export DB_PASSWORD='<8> <8>'",
                "export DB_PASSWORD='«password»'",
            ),
            ("PGPASSWORD=swordfish psql", "PGPASSWORD=«password» psql"),
            ("DB_PASS=a1&<6>(;<4>", "DB_PASS=«password»"),
            ("  password: swordfish\r\n", "  password: «password»\r\n"),
            ("password = <6>7", "password = «password»"),
            (
                "Server=db;Pwd=<12>;Pooling=true",
                "Server=db;Pwd=«password»;Pooling=true",
            ),
            (
                "/cb?access_token=<24>&state=1",
                "/cb?access_token=«secret»&state=1",
            ),
            (
                "aws_secret_access_key = /<20>+<18>",
                "aws_secret_access_key = «secret»",
            ),
            (
                "aws configure set aws_secret_access_key <40>",
                "aws configure set aws_secret_access_key «secret»",
            ),
            ("SECRET_KEY_BASE=<64>", "SECRET_KEY_BASE=«secret»"),
            ("MAPS_KEY=<32>", "MAPS_KEY=«secret»"),
            (
                "const API_KEY: &str = \"<24>\";",
                "const API_KEY: &str = \"«secret»\";",
            ),
            ("env['apiKey'] = '<24>'", "env['apiKey'] = '«secret»'"),
            (
                ":client_secret => \"<24>\",",
                ":client_secret => \"«secret»\",",
            ),
            (
                "<password><12></password>",
                "<password>«password»</password>",
            ),
            (
                "//registry.example/:_authToken=<36>",
                "//registry.example/:_authToken=«secret»",
            ),
            (
                "\x1b[3mtoken\x1b[0m=\x1b[0m<24>",
                "\x1b[3mtoken\x1b[0m=\x1b[0m«secret»",
            ),
            ("密码：<9>1，请保管", "密码：«password»，请保管"),
            ("\"api_key\": \"<30>", "\"api_key\": \"«secret»"),
            (
                "GH_PAT=<40> API_KEYS=<32>",
                "GH_PAT=«secret» API_KEYS=«secret»",
            ),
            ("The password: `<12>7`.", "The password: `«password»`."),
            ("secretKey: '+<31>'", "secretKey: '«secret»'"),
            ("IDENTIFIED BY '<20>';", "IDENTIFIED BY '«password»';"),
            (
                r#"{"name":"DB_PASSWORD","value":"<9>"}"#,
                r#"{"name":"DB_PASSWORD","value":"«password»"}"#,
            ),
            (
                r#"<add key="ApiKey" value="<32>"/>"#,
                r#"<add key="ApiKey" value="«secret»"/>"#,
            ),
            (
                r#"secret: "SessionToken": "<40>""#,
                r#"secret: "SessionToken": "«secret»""#,
            ),
            ("GITHUB_TOKEN=ghp_<36>", "GITHUB_TOKEN=«github»"),
        ],
    );
}

#[test]
fn flags_headers_and_urls_give_up_their_credentials() {
    assert_masks(
        redact,
        &[
            (
                "login --password swordfish --verbose",
                "login --password «password» --verbose",
            ),
            ("deploy --token=<20>; ls", "deploy --token=«secret»; ls"),
            (
                "mysql -u root -p<10> shop",
                "mysql -u root -p«password» shop",
            ),
            (
                "curl -u 'ada:<10>' example.com",
                "curl -u 'ada:«password»' example.com",
            ),
            (
                "-H 'Authorization: Basic <22>=='",
                "-H 'Authorization: Basic «authorization»'",
            ),
            (
                "set(\"Authorization\", \"Bearer <30>\")",
                "set(\"Authorization\", \"Bearer «authorization»\")",
            ),
            (
                "Authorization: Custom <32>",
                "Authorization: Custom «authorization»",
            ),
            (
                r#"Authorization: Digest username="ada", response="<32>""#,
                r#"Authorization: Digest username="ada", response="«authorization»""#,
            ),
            (
                "Authorization: AWS4-HMAC-SHA256 SignedHeaders=host, Signature=<64>",
                "Authorization: AWS4-HMAC-SHA256 SignedHeaders=host, Signature=«authorization»",
            ),
            (
                r#""set-cookie": ["id=<20>; Path=/"]"#,
                r#""set-cookie": ["id=«cookie»; Path=/"]"#,
            ),
            (
                "curl -b id=<20> /map?key=<32>",
                "curl -b id=«cookie» /map?key=«secret»",
            ),
            ("X-Api-Key: <32>", "X-Api-Key: «secret»"),
            (
                "Cookie: a=<4>; b=\"<9>\"\nc=1",
                "Cookie: a=«cookie»; b=\"«cookie»\"\nc=1",
            ),
            (
                "set-cookie: id=<20>; Path=/; Max-Age=60",
                "set-cookie: id=«cookie»; Path=/; Max-Age=60",
            ),
            (
                "redis://:<12>@cache:6379/0",
                "redis://:«url-credentials»@cache:6379/0",
            ),
            (
                "amqp://app:a<4>/@<4>@mq/v",
                "amqp://app:«url-credentials»@mq/v",
            ),
            (
                "https://<40>@example.com/a.git",
                "https://«url-credentials»@example.com/a.git",
            ),
            (
                "https://ghp_<36>:x-oauth-basic@example.com",
                "https://«github»:«url-credentials»@example.com",
            ),
        ],
    );
}

#[test]
fn private_keys_are_masked_however_they_are_laid_out() {
    let layouts = [
        (
            "\n<64>\n<64>\nA<5>==\n-----END",
            "\n«private-key»\n«private-key»\n«private-key»\n-----END",
        ),
        (
            r"\n<64>\n<30>\n-----END",
            r"\n«private-key»\n«private-key»\n-----END",
        ),
        (
            " <64> <64> -----END",
            " «private-key» «private-key» -----END",
        ),
        (
            "\r\n  12\t<64>\r\n  13\t<64>\r\n",
            "\r\n  12\t«private-key»\r\n  13\t«private-key»\r\n",
        ),
        (
            "\nProc-Type: 4,ENCRYPTED\n\n<64>\n",
            "\nProc-Type: 4,ENCRYPTED\n\n«private-key»\n",
        ),
        (
            "\n<64>\n<20>\ndone\n/usr/local/share/doc\n",
            "\n«private-key»\n«private-key»\ndone\n/usr/local/share/doc\n",
        ),
    ];
    let begin = format!("PRIVATE_KEY=-----BEGIN {} KEY-----", "RSA PRIVATE");
    for (body, masked) in layouts {
        assert_masks(
            redact,
            &[(&format!("{begin}{body}"), &format!("{begin}{masked}"))],
        );
    }
}

#[test]
fn json_stays_valid_at_any_depth_of_escaping() {
    let (secret, _) = fill("<12>\"\\<12>\\", &mut fastrand::Rng::with_seed(1));
    let mut value = json!({"password": secret, "pin_password": 12345678, "ask": "password:", "token": null, "z": "end"});
    let mut expected = json!({"password": "[REDACTED:password]", "pin_password": "[REDACTED:password]",
        "ask": "password:", "token": null, "z": "end"});
    for _ in 0..3 {
        assert_eq!(
            serde_json::from_str::<Value>(&redact(&value.to_string())).unwrap(),
            expected
        );
        (value, expected) = (json!([value.to_string()]), json!([expected.to_string()]));
    }
}

#[test]
fn the_quote_that_ends_a_json_key_opens_no_value() {
    for key in ["password\":", "password':"] {
        let document = json!({ key: 13800138000_u64 }).to_string();
        assert_eq!(redact(&document), document);
    }
}

#[test]
fn masks_give_a_second_pass_nothing_new() {
    for template in [
        "PASSWORD='<20> [REDACTED: ghp_<300>",
        "-BEGIN PRIVATE KEY Authorization: a b=<20> <20>",
        "Authorization: a <20>=\"<20>",
    ] {
        let (text, _) = fill(template, &mut fastrand::Rng::with_seed(1));
        assert_eq!(redact(&redact(&text)), redact(&text));
    }
}

#[test]
fn findings_count_each_secret_once() {
    let template = format!(
        "ghp_<36> TOKEN=ghp_<36>\n-----BEGIN {} KEY-----\n<64>\n<64>\n",
        "PRIVATE"
    );
    let (text, _) = fill(&template, &mut fastrand::Rng::with_seed(1));
    let mut findings = Findings::new();
    let masked = redact_counting(&text, None, &mut findings);
    redact_counting(&masked, None, &mut findings);
    assert_eq!(
        findings,
        Findings::from([("github", 2), ("private-key", 1)])
    );
}

#[test]
fn random_values_are_almost_never_taken_for_words() {
    let mut random = fastrand::Rng::with_seed(1);
    for template in [
        "token = <24>",
        "api_key: <20>",
        "sk-<32>",
        "ghp_<36>",
        "Bearer <32>",
        "--api-key <16>",
    ] {
        let missed = (0..2000)
            .map(|_| fill(template, &mut random).0)
            .filter(|text| redact(text) == *text)
            .count();
        assert!(missed <= 2, "{template}: {missed} of 2000");
    }
}

#[test]
fn a_value_on_the_next_line_is_masked() {
    crate::assert_masks(
        redact,
        &[
            (
                "- name: DB_PASSWORD\n  value: hunter2",
                "- name: DB_PASSWORD\n  value: «password»",
            ),
            (
                "\"name\": \"API_KEY\",\r\n  \"value\": \"<24>\"",
                "\"name\": \"API_KEY\",\r\n  \"value\": \"«secret»\"",
            ),
            (
                "password: |\n  swordfish\nuser: ada",
                "password: |\n  «password»\nuser: ada",
            ),
            (
                r#"{"a": "token: >-\n  <30>\nb: c"}"#,
                r#"{"a": "token: >-\n  «secret»\nb: c"}"#,
            ),
            (
                "SECRET_KEY = (\n    \"<50>\"\n)",
                "SECRET_KEY = (\n    \"«secret»\"\n)",
            ),
            (
                "  12→const apiKey =\n  13→  '<32>';",
                "  12→const apiKey =\n  13→  '«secret»';",
            ),
            (
                "tool --token \\\n  <32> \\\n  -v",
                "tool --token \\\n  «secret» \\\n  -v",
            ),
            (
                "<key>ApiToken</key>\n<string><32></string>",
                "<key>ApiToken</key>\n<string>«secret»</string>",
            ),
            (
                "variable \"db_password\" {\n  default = \"<12>\"",
                "variable \"db_password\" {\n  default = \"«password»\"",
            ),
            ("Your API key:\n\n<40>\n", "Your API key:\n\n«secret»\n"),
            ("id,secret\nAKIA<16>,<40>", "id,secret\n«aws»,«secret»"),
        ],
    );
    for code in [
        "if not token:\n    raise MissingToken()",
        "password:\n  type: string",
        "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:",
        "- name: DB_PASSWORD\n  value: ${DB_PASSWORD}",
        "const token =\n  readAccessTokenFromDisk2;",
        "Rotate the secret\n9f86d081884c7d659a2feaa0c55ad015a3bf4f1b Fix a typo",
    ] {
        assert_eq!(redact(code), code);
    }
}

#[test]
fn a_token_glued_to_a_word_is_masked() {
    crate::assert_masks(
        redact,
        &[
            ("tool -tghp_<36>", "tool -t«github»"),
            ("keysk-ant-api03-<80>", "key«anthropic»"),
            ("idAKIAQ3X7ZK2M9PWD4TRB", "id«aws»"),
            ("BearereyJ<20>.eyJ<30>.<30>", "Bearer«jwt»"),
        ],
    );
    crate::assert_unchanged(
        redact,
        "task_test_9f86d081884c7d659a2feaa0\ndisk-<24>\n<40>AIza<200>",
    );
}

#[test]
fn a_secret_is_known_by_what_it_is_given_to() {
    crate::assert_masks(
        redact,
        &[
            (
                "gh secret set DEPLOY -R a/b --body hunter2",
                "gh secret set DEPLOY -R a/b --body «password»",
            ),
            ("gh secret set X -b'<20>'", "gh secret set X -b'«password»'"),
            (
                "kubectl create secret generic a --from-literal=b=<20>",
                "kubectl create secret generic a --from-literal=b=«password»",
            ),
            (
                "echo -n '<20>' | docker login --password-stdin",
                "echo -n '«password»' | docker login --password-stdin",
            ),
            (
                "gh auth login --with-token <<< <30>",
                "gh auth login --with-token <<< «password»",
            ),
            (
                "ada:<20>@tcp(db:3306)/shop",
                "ada:«url-credentials»@tcp(db:3306)/shop",
            ),
            (
                "get(url, auth=('ada', '<20>'))",
                "get(url, auth=('ada', '«password»'))",
            ),
            (
                "process.env.JWT_SECRET || '<32>';",
                "process.env.JWT_SECRET || '«secret»';",
            ),
            (
                "getenv(\"API_TOKEN\") or \"<32>\"",
                "getenv(\"API_TOKEN\") or \"«secret»\"",
            ),
            ("A=${API_TOKEN:-<32>}", "A=${API_TOKEN:-«secret»}"),
            (
                "password = SecretStr(\"<24>\")",
                "password = SecretStr(\"«password»\")",
            ),
            ("stripe_key = \"<32>\"", "stripe_key = \"«secret»\""),
            (
                "htpasswd -b users ada <20>",
                "htpasswd -b users ada «secret»",
            ),
            (
                "fly secrets set A=<30> B=1",
                "fly secrets set A=«secret» B=1",
            ),
            (
                "var apiKey string = \"<32>\"",
                "var apiKey string = \"«secret»\"",
            ),
            (
                "openssl enc -pass pass:<20>",
                "openssl enc -pass pass:«password»",
            ),
            (
                "using password: |\n  <24> now",
                "using password: |\n  «password» now",
            ),
            ("DB_PW=hunter2", "DB_PW=«password»"),
            (
                "ALTER USER ada PASSWORD 'hunter2';",
                "ALTER USER ada PASSWORD '«password»';",
            ),
            ("the password is <20> ok", "the password is «password» ok"),
            ("**API key:** <32>", "**API key:** «secret»"),
        ],
    );
    crate::assert_unchanged(
        redact,
        "gh pr comment --body done\necho hello | tee log\necho $TOKEN | gh secret set A\nuseAuth(user, 'admin')",
    );
}
