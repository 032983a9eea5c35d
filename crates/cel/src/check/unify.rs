//! Whether one type can stand for another, and what that makes of type variables.
//!
//! Upstream: cel-go's `checker/types.go` (`isAssignable`, `mostGeneral`).

use super::Type;

/// What has been inferred about type variables.
#[derive(Default)]
pub(super) struct Unifier {
    bindings: Vec<Option<Type>>,
    /// The earlier bindings, so that a failed attempt can be undone.
    trail: Vec<(u32, Option<Type>)>,
    steps_left: u32,
    /// A type had more parts than [`MAX_STEPS`]; `{x: x}` in a chain of macros doubles one each time.
    pub gave_up: bool,
}

pub(super) const MAX_STEPS: u32 = 1_000;

impl Unifier {
    /// The number of the first of `count` new variables.
    pub fn fresh(&mut self, count: u32) -> u32 {
        let first = self.bindings.len();
        self.bindings.resize(first + count as usize, None);
        first as u32
    }

    /// Whether each left type can be assigned to its right one. New bindings are kept only on success.
    pub fn unify<'t>(&mut self, pairs: impl IntoIterator<Item = (&'t Type, &'t Type)>) -> bool {
        let holds = pairs.into_iter().all(|(left, right)| {
            self.steps_left = MAX_STEPS;
            self.assignable(left, right)
        });
        while let Some((variable, earlier)) = self.trail.pop() {
            if !holds {
                self.bindings[variable as usize] = earlier;
            }
        }
        holds
    }

    /// The type, with its bound variables replaced.
    pub fn resolve(&mut self, of: &Type) -> Type {
        self.steps_left = MAX_STEPS;
        self.substitute(of, false)
    }

    /// As [`Self::resolve`], and unbound variables become `dyn`.
    pub fn settle(&mut self, of: &Type) -> Type {
        self.steps_left = MAX_STEPS;
        self.substitute(of, true)
    }

    fn step(&mut self) -> bool {
        self.gave_up |= self.steps_left == 0;
        self.steps_left = self.steps_left.saturating_sub(1);
        !self.gave_up
    }

    fn substitute(&mut self, of: &Type, unknown_is_dyn: bool) -> Type {
        if !self.step() {
            return Type::Error;
        }
        let Type::Variable(variable) = of else {
            return of.map_parameters(|parameter| self.substitute(parameter, unknown_is_dyn));
        };
        match self.bindings[*variable as usize].clone() {
            Some(bound) => self.substitute(&bound, unknown_is_dyn),
            None if unknown_is_dyn => Type::Dyn,
            None => of.clone(),
        }
    }

    fn assignable(&mut self, left: &Type, right: &Type) -> bool {
        if !self.step() {
            return true;
        }
        if let Type::Variable(variable) = *right {
            let was_bound = self.bindings[variable as usize].is_some();
            let fits = self.bind(variable, left);
            if fits || was_bound {
                return fits;
            }
        }
        match (left, right) {
            (Type::Variable(variable), _) => self.bind(*variable, right),
            (Type::Dyn | Type::Error, _) | (_, Type::Dyn | Type::Error) => true,
            (Type::Meta(_), Type::Meta(_)) => true,
            (Type::Null, other) | (other, Type::Null) => matches!(
                other,
                Type::Null
                    | Type::Object(_)
                    | Type::Opaque(_)
                    | Type::Patch(_)
                    | Type::Optional(_)
                    | Type::Duration
                    | Type::Timestamp
            ),
            _ => {
                let mut pairs = left.parameters().iter().zip(right.parameters());
                left.has_kind_of(right) && pairs.all(|(left, right)| self.assignable(left, right))
            }
        }
    }

    /// Binds the variable, or widens what it is bound to.
    fn bind(&mut self, variable: u32, to: &Type) -> bool {
        if *to == Type::Variable(variable) {
            return true;
        }
        let earlier = self.bindings[variable as usize].clone();
        let wider = match &earlier {
            Some(bound) if bound == to => return true,
            Some(bound) if !self.assignable(to, bound) => return false,
            Some(bound) => most_general(to, bound).clone(),
            None => to.clone(),
        };
        if self.occurs(variable, &wider) {
            return earlier.is_some();
        }
        self.trail.push((variable, self.bindings[variable as usize].replace(wider)));
        true
    }

    fn occurs(&mut self, variable: u32, within: &Type) -> bool {
        match within {
            _ if !self.step() => true,
            Type::Variable(other) if *other == variable => true,
            Type::Variable(other) => self.bindings[*other as usize]
                .clone()
                .is_some_and(|bound| self.occurs(variable, &bound)),
            _ => within.parameters().iter().any(|parameter| self.occurs(variable, parameter)),
        }
    }
}

pub(super) fn most_general<'t>(first: &'t Type, second: &'t Type) -> &'t Type {
    if covers(first, second) { first } else { second }
}

fn covers(wide: &Type, narrow: &Type) -> bool {
    match (wide, narrow) {
        (Type::Dyn | Type::Variable(_), _) | (Type::Meta(_), Type::Meta(_)) => true,
        _ => {
            let mut pairs = wide.parameters().iter().zip(narrow.parameters());
            wide.has_kind_of(narrow) && pairs.all(|(wide, narrow)| covers(wide, narrow))
        }
    }
}
