//! Enough of protobuf's text format to read CEL's conformance files.

#[derive(Debug, Default)]
pub struct Message {
    /// A string's bytes, or a bare word.
    pub scalar: Vec<u8>,
    pub fields: Vec<(String, Message)>,
}

impl Message {
    pub fn parse(text: &str) -> Self {
        Reader(text.as_bytes()).fields()
    }

    pub fn all(&self, name: &str) -> impl Iterator<Item = &Self> {
        self.fields.iter().filter(move |(known, _)| known == name).map(|(_, value)| value)
    }

    pub fn get(&self, name: &str) -> Option<&Self> {
        self.all(name).next()
    }

    pub fn text(&self) -> &str {
        str::from_utf8(&self.scalar).unwrap()
    }

    /// Whether a field of this name occurs at any depth.
    pub fn holds(&self, name: &str) -> bool {
        self.fields.iter().any(|(known, value)| known == name || value.holds(name))
    }
}

impl std::ops::Index<&str> for Message {
    type Output = Self;

    fn index(&self, name: &str) -> &Self {
        self.get(name).unwrap_or_else(|| panic!("no `{name}` in {self:?}"))
    }
}

struct Reader<'a>(&'a [u8]);

impl Reader<'_> {
    fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.0.first()? {
                b'#' => drop(self.until(|byte| byte == b'\n')),
                byte if byte.is_ascii_whitespace() || b":,;".contains(&byte) => drop(self.next()),
                byte => return Some(byte),
            }
        }
    }

    fn next(&mut self) -> u8 {
        *self.0.split_off_first().unwrap()
    }

    fn until(&mut self, ends: impl Fn(u8) -> bool) -> Vec<u8> {
        let length = self.0.iter().position(|&byte| ends(byte)).unwrap_or(self.0.len());
        self.0.split_off(..length).unwrap().to_vec()
    }

    fn word(&mut self) -> Vec<u8> {
        self.until(|byte| byte.is_ascii_whitespace() || b":,;{}".contains(&byte))
    }

    fn fields(&mut self) -> Message {
        let mut message = Message::default();
        while self.peek().is_some_and(|byte| byte != b'}') {
            message.fields.push((String::from_utf8(self.word()).unwrap(), self.value()));
        }
        message
    }

    fn value(&mut self) -> Message {
        let mut message = Message::default();
        match self.peek() {
            Some(b'{') => {
                self.next();
                message = self.fields();
                self.next();
            }
            Some(b'"' | b'\'') => {
                while let Some(b'"' | b'\'') = self.peek() {
                    self.string(&mut message.scalar);
                }
            }
            _ => message.scalar = self.word(),
        }
        message
    }

    fn string(&mut self, bytes: &mut Vec<u8>) {
        let quote = self.next();
        loop {
            bytes.extend(self.until(|byte| byte == quote || byte == b'\\'));
            if self.next() == quote {
                return;
            }
            match self.0[0] {
                b'0'..=b'7' => bytes.push(self.digits(0, 3, 8) as u8),
                b'x' | b'X' => bytes.push(self.digits(1, 2, 16) as u8),
                letter @ (b'u' | b'U') => {
                    let code = self.digits(1, if letter == b'u' { 4 } else { 8 }, 16);
                    bytes.extend(char::from_u32(code).unwrap().to_string().bytes());
                }
                letter => {
                    let control = b"abtnvfr".iter().position(|&known| known == letter);
                    bytes.push(control.map_or(letter, |index| 7 + index as u8));
                    self.next();
                }
            }
        }
    }

    fn digits(&mut self, skip: usize, most: usize, radix: u32) -> u32 {
        let digits =
            self.0[skip..].iter().take(most).map_while(|&byte| char::from(byte).to_digit(radix));
        self.0 = &self.0[skip + digits.clone().count()..];
        digits.fold(0, |number, digit| number * radix + digit)
    }
}
