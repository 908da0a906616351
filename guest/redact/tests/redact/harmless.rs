use std::borrow::Cow;

use crate::{assert_unchanged, redact};

#[test]
fn code_is_left_alone() {
    assert_unchanged(
        redact,
        r#"let token = self.tokens.pop().unwrap();
token = b64decode(raw)
pub secret: Option<Arc<SecretKey>>,
password: String,
password: string;
    password: str
connect(user=user, password=password, token=token2)
PASSWORD=os.environ["PASSWORD"]
api_key = settings.OPENAI_API_KEY
const apiKey = process.env.API_KEY ?? "";
if password == "" || token != expectedAccessToken2 {
url = base + "?token=" + token + "&secret=" + secret
getpass("Password: ")
"password": "Enter your password",
token = "identifier"
use crate::auth::token::Token;
headers = {"Authorization": f"Bearer {token}"}
document.cookie = name + "=" + value;
fields = ["password", "username"]
<input type="password" key="row-1234567890">
sk-learn-compatible-estimators-v2
hf_downloadModelWeightsFromTheHubCache"#,
    );
}

#[test]
fn references_and_placeholders_are_left_alone() {
    assert_unchanged(
        redact,
        r#"TOKEN=$(vault read -field=token ci)
export API_KEY="$OPENAI_API_KEY"
password: "{{ vault_password }}"
Authorization: Bearer $TOKEN
Authorization: Bearer <token>
API_KEY=your-api-key-here
PASSWORD=********
PASSWORD= make test
id-token: write
apiKeyEnv = "DEEPSEEK_API_KEY"
docker login --password-stdin < file
tool --token-file /run/secrets/token --password --help
postgres://app:${DB_PASSWORD}@db/main
PWD=/tmp/tmp<12>/work"#,
    );
}

#[test]
fn logs_digests_and_ids_are_left_alone() {
    assert_unchanged(
        redact,
        r#"olc-0123456789abcdef/9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08
key: 9f86d081884c7d659a2feaa0c55ad015
CACHE_KEY=9f86d081884c7d659a2feaa0c55ad015
token_id=3f2504e0-4f89-11d3-9a0c-0305e82c3301
password_hash: 9f86d081884c7d659a2feaa0c55ad015
public_key = "<44>"
toolu_01<22> call_<24>
{"output_tokens": 12345678, "token": 17}
--- PASS: TestRefreshToken (0.00s)
--- PASS: TestParseID_NoUUID_x7Qz9 (0.00s)
test auth::rejects_a_wrong_password ... ok
src/token.rs:120:17: warning
/etc/passwd:root:x:0:0
fatal: invalid token: unexpected end of input
"@octokit/auth-token": "^4.0.0-beta.12"
http://localhost:4873/@scope/name ssh://git@example.com:22/a.git
docker run --name mysql -p3306:3306 mysql; mkdir -p build/out2
data:application/json;base64,eyJ<200>
-----BEGIN CERTIFICATE----- <64> -----END CERTIFICATE-----"#,
    );
}

#[test]
fn clean_text_is_not_copied() {
    assert!(matches!(
        proctor_redact::redact("cargo test --workspace"),
        Cow::Borrowed(_)
    ));
}
