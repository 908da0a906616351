//! Walks the text, asks the rules, and writes the masks.

use crate::bytes::{contains, run};
use crate::extent::Extent;
use crate::rules::{Answer, MASK_START, PLAIN_KIND, Region, personal, private_keys};
use crate::site::{Hit, LOOKAHEAD_BYTES, LOOKBEHIND_BYTES, Purpose, Site};
use crate::{Findings, keywords};

/// A private key or a header is over once this many bytes pass with nothing to mask.
const REGION_GAP_BYTES: usize = 256;

/// Positions are offsets into the caller's buffer.
pub(crate) struct Scanner<'a> {
    purpose: Purpose<'a>,
    findings: &'a mut Findings,
    output: Vec<u8>,
    /// The next byte to look at.
    at: usize,
    /// Everything before this is in the output, or hidden.
    copied: usize,
    /// The end of the last mask.
    floor: usize,
    /// Values that start further on. The text before them may hold secrets of its own.
    pending: Vec<Hit>,
    /// The value being hidden.
    hiding: Option<Extent>,
    /// The open regions, each with where it lapses.
    regions: Vec<(Region, usize)>,
    /// Whether the open private key is in the findings, which count it once for all its lines.
    key_counted: bool,
    /// Whether an odd number of quotes precedes on this line. Kept only for personal data.
    in_string: bool,
    /// Whether an odd number of backslashes does, however long their run. Likewise.
    after_backslash: bool,
}

impl<'a> Scanner<'a> {
    pub(crate) fn new(purpose: Purpose<'a>, findings: &'a mut Findings) -> Self {
        Self {
            purpose,
            findings,
            output: Vec::new(),
            at: 0,
            copied: 0,
            floor: 0,
            pending: Vec::new(),
            hiding: None,
            regions: Vec::new(),
            key_counted: false,
            in_string: false,
            after_backslash: false,
        }
    }

    /// Moves on to `limit`. Beyond it, `text` must hold the rest of the line or a full lookahead.
    pub(crate) fn scan(&mut self, text: &[u8], limit: usize) {
        while self.at < limit {
            if self.hiding.is_some() {
                self.hide(text, limit);
            } else if self.needs_every_byte() || self.skip_to_keyword(text, limit) {
                self.visit(text);
            }
        }
    }

    pub(crate) fn has_masked(&self) -> bool {
        !self.output.is_empty()
    }

    /// The result for all that was scanned since the last call.
    pub(crate) fn take_output(&mut self, text: &[u8]) -> Vec<u8> {
        self.copy_scanned(text);
        std::mem::take(&mut self.output)
    }

    /// After [`Self::take_output`]: how many bytes the caller must now drop from the front of its buffer.
    pub(crate) fn forget_spent(&mut self) -> usize {
        let spent = self.at.saturating_sub(LOOKBEHIND_BYTES);
        let starts = self.pending.iter_mut().map(|hit| &mut hit.start);
        let lapses = self.regions.iter_mut().map(|(_, lapse)| lapse);
        for position in [&mut self.at, &mut self.copied, &mut self.floor]
            .into_iter()
            .chain(starts)
            .chain(lapses)
        {
            *position = position.saturating_sub(spent);
        }
        spent
    }

    fn needs_every_byte(&self) -> bool {
        !self.regions.is_empty()
            || !self.pending.is_empty()
            || matches!(self.purpose, Purpose::Personal { .. })
    }

    fn skip_to_keyword(&mut self, text: &[u8], limit: usize) -> bool {
        self.at =
            keywords::find(&text[self.at..]).map_or(limit, |offset| limit.min(self.at + offset));
        self.at < limit
    }

    fn visit(&mut self, text: &[u8]) {
        let site = Site {
            before: &text[self.floor.max(self.at.saturating_sub(LOOKBEHIND_BYTES))..self.at],
            ahead: &text[self.at..text.len().min(self.at + LOOKAHEAD_BYTES)],
            in_action: self.purpose == Purpose::Action,
        };
        self.ask_regions(&site);
        for rule in keywords::rules_at(site.ahead) {
            match rule.answer(&site) {
                Some(Answer::Hide(hit)) => self.expect(hit, &site),
                Some(Answer::Open(region)) => {
                    self.open(region);
                    self.key_counted &= region != Region::PrivateKey;
                }
                Some(Answer::HideBehind { kind, length }) => {
                    self.at -= length;
                    self.pending
                        .insert(0, Hit::exactly(kind, self.at, self.at + length));
                    self.start_mask(text);
                    return;
                }
                Some(Answer::Close(region)) => self.close(region),
                Some(Answer::Masked { length }) => {
                    self.at += length;
                    return self.pass_mask();
                }
                None => continue,
            }
            break;
        }
        if let Purpose::Personal { home } = self.purpose {
            self.ask_personal(&site, home);
        }
        if !self.start_mask(text) {
            self.at += 1;
        }
    }

    fn open(&mut self, region: Region) {
        self.close(region);
        self.regions.push((region, self.at + REGION_GAP_BYTES));
    }

    fn close(&mut self, region: Region) {
        self.regions.retain(|&(open, _)| open != region);
    }

    fn ask_regions(&mut self, site: &Site) {
        let ends_line = site.ahead[0] == b'\n';
        self.regions
            .retain(|&(region, lapse)| self.at < lapse && !(ends_line && region.ends_with_line()));
        for index in 0..self.regions.len() {
            if let Some(hit) = self.regions[index].0.value(site) {
                self.expect(hit, site);
            }
        }
        self.regions.retain(|(region, _)| !region.ends_at(site));
    }

    fn ask_personal(&mut self, site: &Site, home: &str) {
        match site.ahead[0] {
            b'\n' => self.in_string = false,
            b'"' if !self.after_backslash => self.in_string = !self.in_string,
            _ => {}
        }
        self.after_backslash = site.ahead[0] == b'\\' && !self.after_backslash;
        if let Some(hit) = personal::find(site, home, self.in_string) {
            self.expect(hit, site);
        }
    }

    fn expect(&mut self, hit: Hit, site: &Site) {
        // An earlier pass saw this text as it was and let the rest stand. This keeps a second pass from changing it.
        let judged = run(site.ahead, hit.judged + MASK_START.len(), |byte| {
            byte != b'\n'
        });
        if !contains(judged, MASK_START) {
            self.pending.push(Hit {
                start: self.at + hit.start,
                ..hit
            });
        }
    }

    /// Where several rules find one value, the first saw its name and knows its end. A later one may know its vendor.
    fn start_mask(&mut self, text: &[u8]) -> bool {
        let mut due = self.pending.iter().filter(|hit| hit.start == self.at);
        let Some(&Hit {
            kind,
            extent,
            quote,
            ..
        }) = due.next()
        else {
            return false;
        };
        let kind = due
            .rfind(|hit| hit.kind != PLAIN_KIND)
            .map_or(kind, |hit| hit.kind);
        self.copy_scanned(text);
        for part in [quote, MASK_START, kind, "]", quote] {
            self.output.extend_from_slice(part.as_bytes());
        }
        let in_key = kind == private_keys::KIND
            && self
                .regions
                .iter()
                .any(|&(open, _)| open == Region::PrivateKey);
        if !(in_key && std::mem::replace(&mut self.key_counted, true)) {
            *self.findings.entry(kind).or_default() += 1;
        }
        if kind == "aws" {
            self.open(Region::AwsKeyPair);
        }
        self.hiding = Some(extent);
        true
    }

    fn hide(&mut self, text: &[u8], limit: usize) {
        while self.at < limit
            && let Some(extent) = &mut self.hiding
        {
            match extent.step(&text[self.at..]) {
                0 => self.hiding = None,
                step => self.at += step,
            }
        }
        self.copied = self.at;
        self.pass_mask();
    }

    fn pass_mask(&mut self) {
        self.floor = self.at;
        self.after_backslash = false;
        self.pending.retain(|hit| hit.start >= self.at);
        for (_, lapse) in &mut self.regions {
            *lapse = self.at + REGION_GAP_BYTES;
        }
    }

    fn copy_scanned(&mut self, text: &[u8]) {
        self.output.extend_from_slice(&text[self.copied..self.at]);
        self.copied = self.at;
    }
}
