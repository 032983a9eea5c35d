//! The flags and environment variables under which some code runs.
//!
//! A condition on anything else, such as a field of an object, holds at some time and fails at another. So both
//! of its branches have the guard [`Guard::ALWAYS`].

use crdvet_deploy::helm::Certainty;
use crdvet_deploy::workload::{Container, Given};
use foldhash::HashMap;

use crate::table::{SettingId, Table};
use crate::value::{Atom, Origin, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Guard(u32);

/// When a condition may hold, and when it may fail.
#[derive(Clone, Copy)]
pub(crate) struct Truth {
    pub holds: Guard,
    pub fails: Guard,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Setting {
    Flag { name: String, is_boolean: bool, default: Option<String> },
    Variable(String),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Test {
    /// As `strconv.ParseBool` reads it.
    IsOn,
    Equals(String),
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Condition {
    Always,
    Never,
    Unknown,
    Setting {
        setting: SettingId,
        test: Test,
        outcome: bool,
    },
    /// cobra runs this command.
    Command(Origin),
    /// The container has a flag or a variable that is called like leader election, and is on.
    AsksForElection,
    All(Guard, Guard),
    Any(Guard, Guard),
}

pub(crate) struct Guards {
    /// Each comes after its parts.
    conditions: Table<Condition>,
    settings: Table<Setting>,
    /// The first word of each cobra command's `Use`.
    pub command_names: HashMap<Origin, String>,
    /// Each with the commands that it is added to, where those are known.
    pub subcommands: HashMap<Origin, Vec<Origin>>,
}

/// Whether each guard holds for one container.
pub(crate) struct Outcomes(Vec<Certainty>);

impl Guard {
    pub const ALWAYS: Self = Self(0);
    pub const NEVER: Self = Self(1);
    /// It depends on a setting that cannot be read.
    pub const UNKNOWN: Self = Self(2);
}

impl Truth {
    pub const OF_DATA: Self = Self { holds: Guard::ALWAYS, fails: Guard::ALWAYS };

    pub fn of_constant(holds: bool) -> Self {
        let truth = Self { holds: Guard::ALWAYS, fails: Guard::NEVER };
        if holds { truth } else { truth.negated() }
    }

    pub fn negated(self) -> Self {
        Self { holds: self.fails, fails: self.holds }
    }
}

impl From<Truth> for Value {
    fn from(Truth { holds, fails }: Truth) -> Self {
        match (holds, fails) {
            (Guard::ALWAYS, Guard::ALWAYS) => Self::opaque(),
            _ => Self::from_iter([(Atom::Bool(true), holds), (Atom::Bool(false), fails)]),
        }
    }
}

impl Default for Guards {
    fn default() -> Self {
        let (mut conditions, settings, command_names, subcommands): (Table<_>, _, _, _) =
            Default::default();
        // In the order of the constants of `Guard`.
        for condition in [Condition::Always, Condition::Never, Condition::Unknown] {
            conditions.add(&condition);
        }
        Self { conditions, settings, command_names, subcommands }
    }
}

impl Guards {
    pub fn setting(&mut self, setting: &Setting) -> Atom {
        Atom::Setting(SettingId(self.settings.add(setting)))
    }

    pub fn flag_names(&self) -> impl Iterator<Item = &str> {
        self.settings.iter().filter_map(|setting| match setting {
            Setting::Flag { name, .. } => Some(name.as_str()),
            Setting::Variable(_) => None,
        })
    }

    pub fn test(&mut self, setting: SettingId, test: &Test) -> Truth {
        let [holds, fails] = [true, false]
            .map(|outcome| self.add(Condition::Setting { setting, test: test.clone(), outcome }));
        Truth { holds, fails }
    }

    pub fn command(&mut self, command: Origin) -> Guard {
        self.add(Condition::Command(command))
    }

    pub fn asks_for_election(&mut self) -> Guard {
        self.add(Condition::AsksForElection)
    }

    pub fn all(&mut self, left: Guard, right: Guard) -> Guard {
        match (left, right) {
            (Guard::NEVER, _) | (_, Guard::NEVER) => Guard::NEVER,
            (Guard::ALWAYS, other) | (other, Guard::ALWAYS) => other,
            _ if self.has_part(left, right) => left,
            _ if self.has_part(right, left) => right,
            _ => self.add(Condition::All(left, right)),
        }
    }

    pub fn any(&mut self, left: Guard, right: Guard) -> Guard {
        match (left, right) {
            (Guard::ALWAYS, _) | (_, Guard::ALWAYS) => Guard::ALWAYS,
            (Guard::NEVER, other) | (other, Guard::NEVER) => other,
            _ if left == right => left,
            _ => self.add(Condition::Any(left, right)),
        }
    }

    /// The value, where it is only had under a guard. A library's handle is the same under any.
    pub fn guarded(&mut self, value: Value, guard: Guard) -> Value {
        if guard == Guard::ALWAYS {
            return value;
        }
        let narrow = |(atom, condition)| match atom {
            Atom::Opaque | Atom::Unwritten | Atom::Handle(..) => (atom, condition),
            _ => (atom, self.all(condition, guard)),
        };
        value.entries().map(narrow).collect()
    }

    fn has_part(&self, whole: Guard, part: Guard) -> bool {
        whole == part
            || matches!(self.conditions[whole.0], Condition::All(a, b) if a == part || b == part)
    }

    fn add(&mut self, condition: Condition) -> Guard {
        Guard(self.conditions.add(&condition))
    }

    /// With no container, whatever may hold for some container does.
    pub fn outcomes(&self, container: Option<&Container>) -> Outcomes {
        let mut outcomes = Outcomes(Vec::new());
        for condition in self.conditions.iter() {
            let outcome = match (condition, container) {
                (Condition::All(a, b), _) => outcomes.of(*a).min(outcomes.of(*b)),
                (Condition::Any(a, b), _) => outcomes.of(*a).max(outcomes.of(*b)),
                (Condition::Always, _) => Certainty::Yes,
                (Condition::Never, _) => Certainty::No,
                (_, None) => Certainty::Yes,
                (Condition::Setting { setting, test, outcome }, Some(container)) => {
                    certainty(self.passes(*setting, test, container).map(|is| is == *outcome))
                }
                (Condition::Command(command), Some(container)) => {
                    certainty(self.runs(*command, container))
                }
                (Condition::AsksForElection, Some(container)) if asks_for_election(container) => {
                    Certainty::Yes
                }
                _ => Certainty::Unknown,
            };
            outcomes.0.push(outcome);
        }
        outcomes
    }

    fn passes(&self, setting: SettingId, test: &Test, container: &Container) -> Option<bool> {
        let (given, default) = match &self.settings[setting.0] {
            Setting::Flag { name, is_boolean, default } => {
                (container.flag(name, *is_boolean), default.as_deref())
            }
            Setting::Variable(name) => (container.variable(name), Some("")),
        };
        let text = match given {
            Given::Value(text) => text,
            Given::Nothing => default?,
            Given::Something if *test == Test::Equals(String::new()) => return Some(false),
            Given::Something | Given::Unknown => return None,
        };
        Some(match test {
            Test::IsOn => is_on(text),
            Test::Equals(wanted) => text == wanted,
        })
    }

    /// A subcommand runs if the arguments name it and those above it, and the root if they name no subcommand.
    fn runs(&self, command: Origin, container: &Container) -> Option<bool> {
        const MOST_LEVELS: usize = 8;
        let is_named = |command: &Origin| {
            let name = self.command_names.get(command)?;
            Some(container.arguments().any(|argument| argument == name))
        };
        if !self.subcommands.contains_key(&command) {
            return Some(self.subcommands.keys().all(|other| is_named(other) != Some(true)));
        }
        // Siblings' children may share a name, as in `controller start` and `webhook start`.
        let only_parent = |command: &Origin| match self.subcommands[command][..] {
            [parent] => Some(parent).filter(|parent| self.subcommands.contains_key(parent)),
            _ => None,
        };
        let mut above = std::iter::successors(Some(command), only_parent).skip(1).take(MOST_LEVELS);
        match above.any(|parent| is_named(&parent) == Some(false)) {
            true => Some(false),
            false => is_named(&command),
        }
    }
}

impl Outcomes {
    pub fn of(&self, guard: Guard) -> Certainty {
        self.0[guard.0 as usize]
    }
}

fn certainty(answer: Option<bool>) -> Certainty {
    answer.map_or(Certainty::Unknown, |holds| if holds { Certainty::Yes } else { Certainty::No })
}

pub(crate) fn is_on(text: &str) -> bool {
    matches!(text, "1" | "t" | "T" | "true" | "TRUE" | "True")
}

/// For a program whose flags a library defines, from the tags of a struct.
fn asks_for_election(container: &Container) -> bool {
    let is_called_so = |name: &&str| {
        let name = name.to_ascii_lowercase().replace('_', "-");
        matches!(name.trim_start_matches("enable-"), "leader-elect" | "leader-election")
    };
    let flags =
        container.arguments().filter_map(|text| text.trim_start_matches('-').split('=').next());
    let flags = flags.filter(is_called_so).map(|name| container.flag(name, true));
    let variables = container.variable_names().filter(is_called_so);
    let mut values = flags.chain(variables.map(|name| container.variable(name)));
    values.any(|given| matches!(given, Given::Value(text) if is_on(text)))
}
