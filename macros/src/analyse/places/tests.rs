use super::*;
use crate::syntax::errors::Errors;

fn places(rule: &str) -> [String; 2] {
    let helpers = "fn get(&self, k: u8) -> u8 { self.h[k as usize] } fn set(&mut self, k: u8) { self.s[k] = 1 } \
                   fn again(&self, k: u8) { self.a[k]; self.again(k + 1) } fn max(&self, k: u8) { self.m } #[requires(self.a)] fn rewritten(&self) {}";
    let mut item = syn::parse_str(&format!("impl M {{ {rule} {helpers} }}")).unwrap();
    let block = crate::parse::methods::parse(&Default::default(), &mut item, &mut Errors::default());
    of(&block, &block.methods[0], false)
}

#[test]
fn a_body_names_its_places_through_parameters_and_helpers() {
    for (body, expected) in [
        ("self.a[i].b = self.c[j.index()][2];", "!self.a.#0.b self.c.$1.@2"),
        ("(self.a, self.b) = (1, self.c); self.d[self.e] += 1;", "!self.a !self.b !self.d.* self.c self.e"),
        ("let x = &mut self.a[i]; let y = &self.b; x.c = free(y, self.d);", "!self.a.#0 self.b self.d"),
        ("self.a[i].push(self.b); while self.c > 0 {}", "!self.a.#0 self.b self.c"),
        ("self.a[1..][i].b = self.c[k].d[j];", "!self.a.* self.c.*.d.#1"),
        ("self.set(j); self.get(3); self.get(i + 1);", "!self.s.#1 self.h.* self.h.@3"),
        ("self.again(i);", "self.a.#0 self.a.*"),
        ("for i in 0..2 { self.a[i] = self.b[j] }", "!self.a.* self.b.#1"),
        ("assert!(matches!(self.c, Some(j) if self.a[j] == self.b[i]));", "self.a.* self.b.#0 self.c"),
        ("const i: usize = 1; self.a[i];", "self.a.*"),
        ("if let Some(ref mut x) = self.a { *x = 1 }", "!self.a"),
        ("(*self.a).b = 1;", "!self.a"),
        ("self.a.iter().filter(|x| x.b).any(|&x| x.c[i]);", "?self.a.*._ self.a.*.b self.a.*.c.#0"),
        ("self.a.iter().filter(|x| x.b).last();", "?self.a.*._ self.a.* self.a.*.b"),
        ("self.a.iter().all(|x| self.b.iter().any(|x| x.c));", "?self.a.*._ ?self.b.*._ self.a.*.c self.b.*"),
        (r#"self.a.iter().map(|x| format!("{x:?}"));"#, "!self ?self.a.*._"),
        (r#"self.a.iter().map(|&w| format!("{:w$}", ""));"#, "!self ?self.a.*._"),
        ("Self::set(self, i); cfg!(test); self.q.len();", "!self.s.#0 ?self.q"),
        ("self.rewritten();", "self"),
        ("free(self);", "!self"),
        ("self.elsewhere();", "!self"),
        ("self.max(1);", "!self"),
        ("unknown!();", "!self"),
        (r#"format!("{self:?}");"#, "!self"),
    ] {
        assert_eq!(places(&format!("#[rule] fn r(&mut self, i: u8, j: u8) {{ {body} }}"))[1], expected, "{body}");
    }
}

#[test]
fn a_guard_names_its_collections() {
    let rule = "#[rule(when = self.a[i].is_on())] fn r(&mut self, i: u8, #[from(self.n[i].peek())] mut j: u8) \
                { j += 1; self.b[j] = 0 }";
    assert_eq!(places(rule), ["?self.n.#0 self.a.#0", "!self.b.*"]);
    assert_eq!(
        places("#[rule(when = self.max(1))] fn r(&mut self, #[from(self.q.pop())] j: u8) {}")[0],
        "!self.q self.m"
    );
    assert_eq!(
        places("#[rule(plain)] fn r(&mut self, j: u8) { self.a[j].b = self.c[j + 1].d; }")[1],
        "!self.a.#0.b self.c"
    );
}
