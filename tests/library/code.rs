//! What the prompts about code find in the rest of the project.

use serde_json::json;

use super::{numbered, project, refused};
use crate::support::Text;

const CART: &str =
    "import yaml\nfrom rates import tax_rate\n\ndef cart_total(items):\n    return tax_rate(items)\n";

#[test]
fn code_comes_with_the_lines_that_tie_other_files_to_it() {
    let filler = numbered("# Filler", 300);
    let dependencies = numbered("  'unused>=1', #", 40) + "  'yaml>=6',\n";
    let scratch = project(&[
        ("cart.py", CART),
        ("rates.py", "def tax_rate(items):\n    return 0.2  # SMALL\n"),
        ("shop.py", &format!("{filler}def buy(items):\n    return cart_total(items)\n{filler}")),
        ("mail.py", "def send_mail():\n    return STRANGER\n"),
        ("pyproject.toml", &format!("requires-python = '>=3.11'\ndependencies = [\n{dependencies}]\n")),
    ]);
    let mut client = scratch.serve(&[]);
    for prompt in ["code-review", "refactor", "write-tests"] {
        let text = client.text(prompt, json!({"file": "cart.py"}));
        text.has("SMALL").has("301: def buy(items):\n302:     return cart_total(items)");
        text.lacks("Filler 100.").lacks("unused");
    }
    client.text("code-review", json!({"file": "cart.py"})).has("requires-python").has("yaml>=6");
}

#[test]
fn context_gives_way_to_the_code_and_never_fails_a_prompt() {
    let scratch = project(&[("cart.py", CART), ("pyproject.toml", "\0"), ("tests/test_cart.py", "\0")]);
    for number in 0..6 {
        let caller = numbered("cart_total(items)  #", 50);
        scratch.write(&format!("project/{}{number}.py", "long_name_".repeat(15)), caller);
    }
    // A repository that cannot be read, and a budget with room for little but the request.
    scratch.write("project/.git/HEAD", "broken").config("[limits]\ntokens = 550");
    for prompt in ["code-review", "refactor", "write-tests"] {
        scratch.render(prompt, &["file=cart.py"]).ok().has(CART).has("left out to fit the token budget");
    }
}

#[test]
fn write_tests_finds_the_framework_at_the_root_and_says_when_there_are_no_tests() {
    let scratch = project(&[
        ("package.json", r#"{"devDependencies": {"vitest": "3"}}"#),
        ("packages/cart/package.json", r#"{"name": "cart"}"#),
        ("packages/cart/src/sum.ts", "export const sum = 1\n"),
        ("packages/cart/src/__tests__/menu.spec.ts", "it('shows the STYLE')\n"),
        ("packages/cart/__tests__/sum.ts", "export function helper() {}\n"),
        ("plain/lib/add.js", "module.exports = 1\n"),
        ("plain/test/add.js", "assert.equal(require('../lib/add'), 1)\n"),
        ("engine/lib.rs", "#[cfg(test)]\nmod tests {\n    #[test]\n    fn adds() {}\n}\n"),
        ("tools/report.py", "rows = []\n"),
        ("tools/big.py", "rows = []\n"),
        ("tools/test_big.py", &(numbered("# Setup", 3000) + "def test_last():\n    pass\n")),
        ("lone/main.go", "package main\n"),
    ]);
    let mut client = scratch.serve(&[]);
    let mut tests_for = |file: &str| client.text("write-tests", json!({"file": file}));
    tests_for("plain/lib/add.js").has("`plain/test/add.js` holds its tests");
    tests_for("packages/cart/src/sum.ts").has("Use vitest.").has("STYLE").lacks("holds its tests");
    tests_for("lone/main.go").has("I found no tests for it.");
    tests_for("engine/lib.rs").has("tests of its own").lacks("no tests");
    tests_for("tools/big.py").has("Setup 1.").has("3001: def test_last").lacks("Setup 2000.");
}

#[test]
fn a_symbol_is_found_by_each_languages_way_to_define_it() {
    let definitions = [
        ("a.py", "in_python", "@cached\nasync def in_python(\n    a,\n):\n    return BODY\n"),
        (
            "a.rs",
            "in_rust",
            "/// Why.\npub(crate) const fn in_rust<T>() -> T\nwhere\n    T: Copy,\n{\n    BODY\n}\n",
        ),
        ("a.go", "InGo", "func (c *Cart) InGo() int {\n\treturn BODY\n}\n"),
        ("a.ts", "inArrow", "export const inArrow = (a: number) => {\n  return BODY\n}\n"),
        ("b.ts", "inClass", "class Cart {\n  async inClass(a: number): Promise<void> {\n    BODY\n  }\n}\n"),
        ("A.java", "inJava", "class A {\n  Map<String, Long> inJava(int a) {\n    return BODY;\n  }\n}\n"),
        ("A.cs", "InSharp", "class A\n{\n    public void InSharp()\n    {\n        BODY();\n    }\n}\n"),
        ("a.kt", "inKotlin", "fun <T> List<T>.first() = 1\nsuspend fun Cart.inKotlin() {\n    BODY\n}\n"),
        ("a.rb", "in_ruby", "module Shop\n  def self.in_ruby\n    BODY\n  end\nend\n"),
        ("a.php", "inPhp", "class A {\n    public static function inPhp()\n    {\n        BODY;\n    }\n}\n"),
        ("a.c", "in_c", "static char *in_c(void)\n{\n    return BODY;\n}\n"),
    ];
    let scratch = project(&[]);
    for (path, name, text) in definitions {
        scratch.write(&format!("project/{path}"), format!("{text}\n\n\nAFTER\n"));
        scratch.write(&format!("project/use/{path}"), format!("    return {name}(CALL);\n"));
    }
    let mut client = scratch.serve(&[]);
    for (path, name, _) in definitions {
        let text = client.text("explain-symbol", json!({"symbol": name}));
        text.has(&format!("Defined in `{path}`")).has("BODY").has(&format!("1>     return {name}(CALL);"));
        text.lacks("AFTER").lacks("Defined in `use/");
    }
}

#[test]
fn a_symbol_is_told_from_its_namesakes() {
    let scratch = project(&[
        ("calls.py", &"total(1)\n".repeat(2500)),
        ("shop.py", "class Cart:\n    def total(self):\n        return OF_CART\n"),
        ("tax.py", "class Tax(Cart):\n    def total(self):\n        return OF_TAX\n"),
        (".gitignore", "build/\n"),
        ("build/shop.py", "def total():\n    return IGNORED\n"),
    ]);
    let mut client = scratch.serve(&[]);
    let mut explain = |symbol: &str| client.text("explain-symbol", json!({"symbol": symbol}));
    explain("total").has("OF_CART").has("OF_TAX").has("at least").lacks("IGNORED");
    explain("Cart.total()").has("OF_CART").has("`tax.py:2`").lacks("OF_TAX");
    explain("Tax::total").has("OF_TAX").lacks("OF_CART");
    refused(&mut client, "explain-symbol", json!({"symbol": "cart"})).has("did you mean `Cart`");
    refused(&mut client, "explain-symbol", json!({"symbol": "(*"})).has("the project has no");
}

#[test]
fn a_field_or_one_of_a_group_of_constants_is_a_definition() {
    let scratch = project(&[
        ("a.go", "const (\n\t// Why.\n\tPrivate Kind = 1\n)\n\ntype Engine struct {\n\tRedirect bool\n}\n"),
        ("b.go", "func New() {\n\treturn Engine{\n\t\tRedirect: Private,\n\t}\n}\n"),
        ("a.ts", "export interface Options {\n  readonly hosts?: string[]\n}\n"),
        ("CHANGELOG.md", "- Private is HISTORY\n"),
    ]);
    let mut client = scratch.serve(&[]);
    let mut explain = |symbol: &str| client.text("explain-symbol", json!({"symbol": symbol}));
    explain("Private").has("1: const (\n2: \t// Why.\n3: \tPrivate").has("3> \t\tRedirect").lacks("HISTORY");
    explain("Engine.Redirect").has("Defined in `a.go`").lacks("Defined in `b.go`");
    explain("hosts").has("Defined in `a.ts`");
}

#[test]
fn related_files_are_neither_prose_nor_namesakes_nor_shown_twice() {
    let filler = numbered("// Filler", 300);
    let scratch = project(&[
        ("package.json", r#"{"main": "cart.ts", "name": "ONCE"}"#),
        ("CHANGELOG.md", "- `cartTotal` in cart.ts is HISTORY\n"),
        ("README.md", "`cartTotal` in cart.ts is PROSE\n"),
        (
            "cart.ts",
            "import { lint } from 'eslint/config'\nimport '@config/lint'\nexport function cartTotal() {}\nfunction copy() {}\n",
        ),
        ("config.ts", &format!("{filler}copy(NAMESAKE)\n")),
        ("cart.test.ts", &format!("{filler}shop.cartTotal(TESTED)\n")),
    ]);
    let text = scratch.render("code-review", &["file=cart.ts"]).ok();
    text.has("TESTED").lacks("HISTORY").lacks("PROSE").lacks("NAMESAKE");
    assert_eq!(text.matches("ONCE").count(), 1, "{text}");
}

#[test]
fn a_crate_takes_no_style_from_another_crates_tests() {
    let scratch =
        project(&[("tests/run.rs", "OTHER"), ("cli/Cargo.toml", "[package]"), ("cli/src/out.rs", "a")]);
    scratch.render("write-tests", &["file=cli/src/out.rs"]).ok().has("I found no tests").lacks("OTHER");
}

#[test]
fn an_overview_keeps_the_product_in_a_tree_that_is_too_large() {
    let scratch =
        project(&[("packages/web/src/main.ts", ""), ("CONTRIBUTING.md", "Rules"), ("README.md", "Shop")]);
    for number in 0..450 {
        scratch.write(&format!("project/docs/images/{number}.png"), "");
        scratch.write(&format!("project/packages/icons/{number}.ts"), "");
    }
    let text = scratch.render("project-overview", &[]).ok();
    text.has("  web/\n    src/").has("[truncated").lacks(".png");
    assert!(text.find("Its `README.md`").unwrap() < text.find("Its `CONTRIBUTING.md`").unwrap());
}

#[test]
fn of_a_method_with_namesakes_the_uses_near_its_type_are_shown() {
    let method = |class: &str| format!("class {class}:\n    def build(self):\n        pass\n");
    let scratch = project(&[
        ("walk.py", &method("Walker")),
        ("glob.py", &method("Glob")),
        ("a.py", "globs.build(NAMESAKE)\n"),
        ("b.py", "walker = Walker()\nwalker.build(MEANT)\n"),
        ("c.py", "print(Walker, \"no build of QUOTED\")\n"),
    ]);
    let text = scratch.render("explain-symbol", &["symbol=Walker.build"]).ok();
    text.has("2> walker.build(MEANT)").has("Not shown: `a.py` (1)").lacks("NAMESAKE").lacks("QUOTED");
}

#[test]
fn a_symbol_is_typed_with_its_keyword_or_a_remark() {
    let scratch = project(&[("shop.py", "class Cart:\n    def record(self):\n        pass\n")]);
    for (line, symbol, remark) in [
        ("class Cart", "Cart", None),
        ("class Cart:", "Cart", None),
        ("`Cart.record()`", "Cart.record", None),
        ("def Cart.record", "Cart.record", None),
        ("the Cart and its tests", "Cart", Some("and its tests")),
        ("record is it slow", "record", Some("is it slow")),
        ("def record(self): why?", "record", Some("def record(self): why?")),
    ] {
        let text = scratch.run(&["render", "explain-symbol", "--line", line]).ok();
        text.has(&format!("Explain `{symbol}` in"));
        assert_eq!(text.trim_end().split_once("My remark: ").map(|it| it.1), remark, "{line}");
    }
}

#[test]
fn neither_a_doc_string_nor_inline_tests_stand_in_for_code() {
    let tests = format!("mod tests {{\n{}}}\n", "    fn t() { Glob::new().matched(TESTED); }\n".repeat(4));
    let user = format!("fn walk() {{\n    rules.matched(USED);\n}}\n{}{tests}", "\n".repeat(40));
    let method = |name: &str| format!("impl {name} {{\n    fn matched(&self) {{}}\n}}\n");
    let scratch = project(&[
        ("glob.rs", &method("Glob")),
        ("types.rs", &method("Types")),
        ("walk.rs", &user),
        ("doc.py", "\"\"\"\nclass Sample:\n\"\"\"\nprint(Sample)\n"),
    ]);
    scratch.render("explain-symbol", &["symbol=Glob::matched"]).ok().has("2>     rules.matched(USED)");
    scratch.render("explain-symbol", &["symbol=Sample"]).ok().has("I found no definition").lacks("Other def");
}

#[test]
fn a_dollar_sign_is_part_of_a_name_in_javascript() {
    let scratch = project(&[
        ("core.ts", "export interface $Shape {\n  sides: 3;\n}\nexport class Shape {}\n"),
        ("use.ts", "draw(new Shape(PLAIN));\n"),
        ("other.ts", "let a: $Shape = DOLLAR;\n"),
    ]);
    scratch.render("explain-symbol", &["symbol=$Shape"]).ok().has("Defined in `core.ts`").has("DOLLAR");
    scratch.render("explain-symbol", &["symbol=Shape"]).ok().has("PLAIN").lacks("DOLLAR");
}

#[test]
fn a_long_doc_string_leaves_room_for_the_body() {
    let source =
        format!("def approx():\n    \"\"\"\n{}    \"\"\"\n    return BODY\n", numbered("    Prose", 250));
    let text = project(&[("near.py", &source)]).render("explain-symbol", &["symbol=approx"]).ok();
    text.has("then only its code").has("return BODY");
}

#[test]
fn a_type_sets_aside_namesakes_that_another_project_defines() {
    let scratch = project(&[
        ("rep.go", "func (r *Replacer) ReplaceAll() {\n}\n"),
        ("a.go", "strings.ReplaceAll(NAMESAKE)\n"),
        ("b.go", "var r Replacer\nr.ReplaceAll(MEANT)\n"),
    ]);
    scratch.render("explain-symbol", &["symbol=Replacer.ReplaceAll"]).ok().has("MEANT").lacks("NAMESAKE");
}

#[test]
fn tests_are_found_in_testing_and_the_end_of_a_path_is_told_the_whole() {
    let scratch = project(&[("src/shop/cart.py", CART), ("testing/test_cart.py", "def test_total(): OWN\n")]);
    scratch.render("write-tests", &["file=src/shop/cart.py"]).ok().has("OWN").lacks("No tests are named");
    scratch.render("code-review", &["file=cart.py"]).failure().has("did you mean `src/shop/cart.py`?");
}

#[test]
fn a_symbol_may_be_defined_in_a_notebook() {
    let cell = json!({"cell_type": "code", "source": "def load_rows():\n    return []\n"});
    let scratch = project(&[("a.ipynb", &json!({"cells": [cell]}).to_string())]);
    scratch.render("explain-symbol", &["symbol=load_rows"]).ok().has("Defined in `a.ipynb`");
}
