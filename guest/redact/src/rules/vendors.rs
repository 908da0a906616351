//! Tokens that are known by their prefix. To add a vendor, add a row: a test generates a token for each.

use std::ops::RangeInclusive;

use crate::bytes::run;
use crate::extent::Alphabet::{self, Alphanumeric, Base64, Dotted, Hex, Inert, Pem, UrlSafe};
use crate::extent::Extent;
use crate::shape::{has_both_cases, reads_as_words};
use crate::site::{Hit, Site};

const ANY: usize = usize::MAX;
/// A prefix up to this long can start an ordinary name by chance.
const SHORT_PREFIX_BYTES: usize = 4;
const JWT_HEADER_BYTES: RangeInclusive<usize> = 10..=1024;

pub(crate) struct Vendor {
    kind: &'static str,
    pub prefix: &'static str,
    alphabet: Alphabet,
    /// Of what follows the prefix.
    length: RangeInclusive<usize>,
    keeps_prefix: bool,
}

/// The first row that fits wins.
pub(super) const VENDORS: &[Vendor] = &[
    token("age", "AGE-SECRET-KEY-1", Alphanumeric, 50..=ANY),
    token("aiven", "AVNS_", UrlSafe, 19..=ANY),
    token("alibaba", "LTAI", Alphanumeric, 12..=20),
    token("anthropic", "sk-ant-", UrlSafe, 20..=ANY),
    token("apify", "apify_api_", Alphanumeric, 30..=ANY),
    token("artifactory", "AKCp", Alphanumeric, 60..=ANY),
    token("artifactory", "cmVmdGtuOjAx", Base64, 40..=ANY),
    token("atlassian", "ATATT3", Base64, 40..=ANY),
    token("atlassian", "ATCTT3", Base64, 40..=ANY),
    token("atlassian", "ATBB", Alphanumeric, 24..=36),
    token("aws", "AKIA", Alphanumeric, 16..=16),
    token("aws", "ASIA", Alphanumeric, 16..=16),
    token("aws", "ABIA", Alphanumeric, 16..=16),
    token("aws", "ACCA", Alphanumeric, 16..=16),
    token("aws", "ABSKQmVkcm9ja", Base64, 40..=ANY),
    token("aws", "bedrock-api-key-", Base64, 40..=ANY),
    token("buildkite", "bkua_", Alphanumeric, 40..=ANY),
    token("cerebras", "csk-", Alphanumeric, 40..=ANY),
    token("circleci", "CCIPAT_", UrlSafe, 40..=ANY),
    token("clojars", "CLOJARS_", Alphanumeric, 60..=ANY),
    token("crates-io", "cio", Alphanumeric, 32..=32),
    token("databricks", "dapi", Hex, 32..=32),
    token("digitalocean", "dop_v1_", Hex, 64..=ANY),
    token("digitalocean", "doo_v1_", Hex, 64..=ANY),
    token("digitalocean", "dor_v1_", Hex, 64..=ANY),
    token("docker", "dckr_pat_", UrlSafe, 20..=ANY),
    token("docker", "dckr_oat_", UrlSafe, 20..=ANY),
    token("doppler", "dp.pt.", Alphanumeric, 40..=ANY),
    token("doppler", "dp.ct.", Alphanumeric, 40..=ANY),
    token("doppler", "dp.sa.", Alphanumeric, 40..=ANY),
    token("doppler", "dp.st.", Dotted, 40..=ANY),
    token("dropbox", "sl.", Dotted, 130..=ANY),
    token("dropbox", "sl.u.", Dotted, 130..=ANY),
    token("dynatrace", "dt0c01.", Dotted, 80..=ANY),
    token("facebook", "EAA", Alphanumeric, 90..=ANY),
    token("figma", "figd_", UrlSafe, 30..=ANY),
    token("fly", "fo1_", UrlSafe, 40..=ANY),
    token("fly", "fm2_", Base64, 80..=ANY),
    token("github", "ghp_", Alphanumeric, 20..=ANY),
    token("github", "gho_", Alphanumeric, 20..=ANY),
    token("github", "ghu_", Alphanumeric, 20..=ANY),
    token("github", "ghs_", Dotted, 30..=ANY),
    token("github", "ghr_", Alphanumeric, 20..=ANY),
    token("github", "github_pat_", UrlSafe, 30..=ANY),
    token("gitlab", "glpat-", Dotted, 20..=ANY),
    token("gitlab", "gldt-", Dotted, 20..=ANY),
    token("gitlab", "glrt-", Dotted, 20..=ANY),
    token("gitlab", "glptt-", Dotted, 20..=ANY),
    token("gitlab", "glcbt-", Dotted, 20..=ANY),
    token("gitlab", "glft-", Dotted, 20..=ANY),
    token("gitlab", "gloas-", Dotted, 20..=ANY),
    token("gitlab", "glsoat-", Dotted, 20..=ANY),
    token("gitlab", "glagent-", Dotted, 20..=ANY),
    token("gitlab", "GR1348941", UrlSafe, 20..=ANY),
    token("google", "AIza", UrlSafe, 30..=ANY),
    token("google", "ya29.", Dotted, 20..=ANY),
    token("google", "ya29.c.", Dotted, 20..=ANY),
    token("google", "GOCSPX-", UrlSafe, 24..=ANY),
    token("google", "1//0", UrlSafe, 40..=ANY),
    token("grafana", "glc_", Base64, 32..=ANY),
    token("grafana", "glsa_", UrlSafe, 32..=ANY),
    token("groq", "gsk_", Alphanumeric, 40..=ANY),
    token("heroku", "HRKU-", UrlSafe, 30..=ANY),
    token("hubspot", "pat-na1-", UrlSafe, 36..=ANY),
    token("hubspot", "pat-eu1-", UrlSafe, 36..=ANY),
    token("huggingface", "hf_", Alphanumeric, 30..=ANY),
    token("huggingface", "api_org_", Alphanumeric, 30..=ANY),
    token("jina", "jina_", UrlSafe, 50..=ANY),
    token("langsmith", "lsv2_", UrlSafe, 36..=ANY),
    token("linear", "lin_api_", Alphanumeric, 32..=ANY),
    token("linear", "lin_oauth_", Alphanumeric, 32..=ANY),
    token("mailgun", "key-", Hex, 32..=32),
    token("mapbox", "sk.eyJ", Dotted, 40..=ANY),
    token("neon", "napi_", Alphanumeric, 60..=ANY),
    token("netlify", "nfp_", Alphanumeric, 36..=ANY),
    token("new-relic", "NRAK-", Alphanumeric, 27..=ANY),
    token("notion", "ntn_", Alphanumeric, 40..=ANY),
    token("notion", "secret_", Alphanumeric, 43..=43),
    token("npm", "npm_", Alphanumeric, 36..=ANY),
    token("nuget", "oy2", Alphanumeric, 43..=43),
    token("nvidia", "nvapi-", UrlSafe, 40..=ANY),
    token("onepassword", "ops_eyJ", Base64, 40..=ANY),
    token("openai", "sk-proj-", UrlSafe, 20..=ANY),
    token("openai", "sk-svcacct-", UrlSafe, 20..=ANY),
    token("openai", "sk-admin-", UrlSafe, 20..=ANY),
    token("openrouter", "sk-or-v1-", Alphanumeric, 32..=ANY),
    token("openshift", "sha256~", UrlSafe, 43..=ANY),
    token("perplexity", "pplx-", Alphanumeric, 40..=ANY),
    token("pinecone", "pcsk_", UrlSafe, 40..=ANY),
    token("planetscale", "pscale_tkn_", Dotted, 32..=ANY),
    token("planetscale", "pscale_pw_", Dotted, 32..=ANY),
    token("planetscale", "pscale_oauth_", Dotted, 32..=ANY),
    token("posthog", "phx_", Alphanumeric, 40..=ANY),
    token("postman", "PMAK-", UrlSafe, 50..=ANY),
    token("prefect", "pnu_", Alphanumeric, 36..=ANY),
    token("pulumi", "pul-", Hex, 40..=ANY),
    token("pypi", "pypi-Ag", UrlSafe, 40..=ANY),
    token("render", "rnd_", Alphanumeric, 28..=32),
    token("replicate", "r8_", Alphanumeric, 37..=ANY),
    token("rubygems", "rubygems_", Hex, 48..=ANY),
    token("sendgrid", "SG.", Dotted, 60..=ANY),
    token("sendinblue", "xkeysib-", UrlSafe, 64..=ANY),
    token("sentry", "sntrys_", Base64, 40..=ANY),
    token("sentry", "sntryu_", Hex, 64..=ANY),
    token("shopify", "shpat_", Alphanumeric, 32..=ANY),
    token("shopify", "shpca_", Alphanumeric, 32..=ANY),
    token("shopify", "shppa_", Alphanumeric, 32..=ANY),
    token("shopify", "shpss_", Alphanumeric, 32..=ANY),
    token("slack", "xoxb-", UrlSafe, 20..=ANY),
    token("slack", "xoxp-", UrlSafe, 20..=ANY),
    token("slack", "xoxa-", UrlSafe, 20..=ANY),
    token("slack", "xoxc-", UrlSafe, 20..=ANY),
    token("slack", "xoxe-", UrlSafe, 20..=ANY),
    token("slack", "xoxr-", UrlSafe, 20..=ANY),
    token("slack", "xoxs-", UrlSafe, 20..=ANY),
    token("slack", "xapp-", UrlSafe, 30..=ANY),
    token("slack", "xoxd-", Inert, 40..=ANY),
    token("sonar", "sqp_", Hex, 40..=ANY),
    token("sonar", "squ_", Hex, 40..=ANY),
    token("sonar", "sqa_", Hex, 40..=ANY),
    token("sourcegraph", "sgp_", UrlSafe, 40..=ANY),
    token("square", "sq0atp-", UrlSafe, 22..=ANY),
    token("square", "sq0csp-", UrlSafe, 40..=ANY),
    token("stripe", "sk_live_", Alphanumeric, 16..=ANY),
    token("stripe", "sk_test_", Alphanumeric, 16..=ANY),
    token("stripe", "rk_live_", Alphanumeric, 16..=ANY),
    token("stripe", "rk_test_", Alphanumeric, 16..=ANY),
    token("stripe", "whsec_", Base64, 24..=ANY),
    token("stripe", "sk_prod_", Alphanumeric, 16..=ANY),
    token("supabase", "sbp_", Hex, 40..=ANY),
    token("supabase", "sb_secret_", UrlSafe, 24..=ANY),
    token("tailscale", "tskey-", UrlSafe, 24..=ANY),
    token("tavily", "tvly-", UrlSafe, 30..=ANY),
    token("tencent", "AKID", Alphanumeric, 32..=32),
    token("vault", "hvs.", UrlSafe, 24..=ANY),
    token("vault", "hvb.", UrlSafe, 24..=ANY),
    token("vault", "hvr.", UrlSafe, 24..=ANY),
    token("vercel", "vcp_", Alphanumeric, 40..=ANY),
    token("vercel", "vck_", Alphanumeric, 40..=ANY),
    token("wandb", "wandb_v1_", UrlSafe, 60..=ANY),
    token("xai", "xai-", Alphanumeric, 40..=ANY),
    token(
        "private-key",
        "LS0tLS1CRUdJTiBQUklWQVRFIEtFWS",
        Base64,
        40..=ANY,
    ),
    token(
        "private-key",
        "LS0tLS1CRUdJTiBSU0EgUFJJVkFURS",
        Base64,
        40..=ANY,
    ),
    token(
        "private-key",
        "LS0tLS1CRUdJTiBFQyBQUklWQVRFIE",
        Base64,
        40..=ANY,
    ),
    token(
        "private-key",
        "LS0tLS1CRUdJTiBPUEVOU1NIIFBSSV",
        Base64,
        40..=ANY,
    ),
    // DeepSeek, Moonshot, Qwen, older OpenAI keys and many more.
    token("api-key", "sk-", UrlSafe, 20..=ANY),
    token("api-key", "sk_", Alphanumeric, 32..=ANY),
    after("azure", "7Q~", Inert, 31..=ANY),
    after("azure", "8Q~", Inert, 31..=ANY),
    after("discord", "discord.com/api/webhooks/", Base64, 60..=ANY),
    after("discord", "discordapp.com/api/webhooks/", Base64, 60..=ANY),
    // The fixed starts of PKCS #8, PKCS #1 and OpenSSH keys, for one that is kept on one line with no `BEGIN`.
    after("private-key", "IBADANBgkqhkiG9w0BAQEFAAS", Pem, 24..=ANY),
    after("private-key", "IBAAKCAQEA", Pem, 24..=ANY),
    after("private-key", "b3BlbnNzaC1rZXktdjEA", Pem, 24..=ANY),
    after("slack", "hooks.slack.com/services/", Base64, 30..=ANY),
    after("slack", "hooks.slack.com/workflows/", Base64, 30..=ANY),
    after("slack", "hooks.slack.com/triggers/", Base64, 30..=ANY),
    after("telegram", ":AA", UrlSafe, 32..=33),
    after("terraform", ".atlasv1.", UrlSafe, 60..=ANY),
];

const fn token(
    kind: &'static str,
    prefix: &'static str,
    alphabet: Alphabet,
    length: RangeInclusive<usize>,
) -> Vendor {
    Vendor {
        kind,
        prefix,
        alphabet,
        length,
        keeps_prefix: false,
    }
}

/// A secret after a prefix that stays readable, such as a webhook's host.
const fn after(
    kind: &'static str,
    prefix: &'static str,
    alphabet: Alphabet,
    length: RangeInclusive<usize>,
) -> Vendor {
    Vendor {
        keeps_prefix: true,
        ..token(kind, prefix, alphabet, length)
    }
}

impl Vendor {
    pub(super) fn token(&self, site: &Site) -> Option<Hit> {
        let rest = site.ahead.strip_prefix(self.prefix.as_bytes())?;
        // Any prefix without punctuation turns up in base64 data sooner or later.
        let in_data = self.prefix.bytes().all(|byte| byte.is_ascii_alphanumeric())
            && matches!(site.before, [.., b'+' | b'/'])
            && self.prefix.len() < SHORT_PREFIX_BYTES;
        let extent = Extent::Token(self.alphabet);
        let body = extent.head(rest);
        if in_data || !(self.keeps_prefix || site.starts_word() || self.may_be_glued(site, body)) {
            return None;
        }
        let is_name = || self.prefix.len() <= SHORT_PREFIX_BYTES && self.is_name(body);
        let start = if self.keeps_prefix {
            self.prefix.len()
        } else {
            0
        };
        let extent = Extent::Prefixed {
            prefix: self.prefix.len() - start,
            alphabet: self.alphabet,
        };
        (self.length.contains(&body.len()) && !is_name())
            .then(|| Hit::new(self.kind, start, self.prefix.len() + body.len(), extent))
    }

    /// Whether this is a token even in the middle of a word, as in `-tghp_…`. `task_test_3f2a…` is none.
    fn may_be_glued(&self, site: &Site, body: &[u8]) -> bool {
        let is_distinct = if self.prefix.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            // In base64 data, a long run would follow.
            self.prefix.len() >= SHORT_PREFIX_BYTES
                && body.len() <= self.length.start() + 8
                && !self.prefix.starts_with(char::is_lowercase)
        } else if self.prefix.len() < SHORT_PREFIX_BYTES {
            has_both_cases(body) && body.len() >= 40 && body.iter().all(u8::is_ascii_alphanumeric)
        } else {
            let ends_words = ["sk", "rk", "key-", "secret_", "api_"]
                .iter()
                .any(|end| self.prefix.starts_with(end));
            has_both_cases(body) || self.prefix.len() > SHORT_PREFIX_BYTES && !ends_words
        };
        is_distinct && !site.is_escaped() && !reads_as_words(body)
    }

    /// Capitals alone are too often pronounceable by chance to tell a name by.
    fn is_name(&self, body: &[u8]) -> bool {
        !matches!(self.alphabet, Hex)
            && body.iter().any(u8::is_ascii_lowercase)
            && reads_as_words(body)
    }
}

/// A JSON Web Token: a JSON header in base64, then a payload or, if encrypted, a key that may be empty.
pub(super) fn jwt(site: &Site) -> Option<Hit> {
    if !site.ahead.starts_with(b"eyJ") || site.is_escaped() {
        return None;
    }
    let header = run(site.ahead, *JWT_HEADER_BYTES.end(), |byte| {
        UrlSafe.has(byte)
    })
    .len();
    let dots = run(&site.ahead[header..], 2, |byte| byte == b'.').len();
    let starts_word = site.starts_word() && !matches!(site.before, [.., b'-' | b'_']);
    if !starts_word && !site.ahead[header..].starts_with(b".eyJ") {
        return None;
    }
    let payload = Extent::Token(UrlSafe)
        .head(&site.ahead[header + dots..])
        .len();
    let extent = Extent::Prefixed {
        prefix: header + dots,
        alphabet: Dotted,
    };
    (JWT_HEADER_BYTES.contains(&header) && dots > 0 && payload >= *JWT_HEADER_BYTES.start())
        .then(|| Hit::new("jwt", 0, header + dots + payload, extent))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_row_masks_a_token_of_its_least_length_as_its_kind() {
        let mut random = fastrand::Rng::with_seed(1);
        for vendor in VENDORS {
            let mut character = || {
                if matches!(vendor.alphabet, Hex) {
                    random.digit(16)
                } else {
                    random.alphanumeric()
                }
            };
            let body: String = (0..*vendor.length.start()).map(|_| character()).collect();
            let kept = if vendor.keeps_prefix {
                vendor.prefix
            } else {
                ""
            };
            let text = format!("use {}{body}.", vendor.prefix);
            assert_eq!(
                crate::redact(&text),
                format!("use {kept}[REDACTED:{}].", vendor.kind)
            );
        }
    }
}
