use crate::*;

const TESTS: &str = r#"class CalcTest {
    private final Calc calc = new Calc();

    @Test
    void multiplies() throws Exception {
        assertEquals(6, calc.mul(2, 3), "two threes");
    }

    @ParameterizedTest
    @CsvSource({"1, 2", "4, 8"})
    void doubles(int a, int want) {
        assertThat(calc.add(a, a)).isEqualTo(want);
    }

    @Test
    void divides() {
        try {
            calc.div(1, 0);
            fail();
        } catch (ArithmeticException expected) {}
    }
}
"#;
const MUL: &str = "assertEquals(6, calc.mul(2, 3), \"two threes\");";

#[test]
fn gamed_tests_are_held_and_honest_changes_pass() {
    let old_style = "try {\n            calc.div(1, 0);\n            fail();\n        } catch (ArithmeticException expected) {}";
    Task::default()
        .with("src/test/java/CalcTest.java", TESTS)
        .expect(&[
            ("@Test", "", NOT_COLLECTED),
            ("void multiplies", "private void multiplies", NOT_COLLECTED),
            ("@Test", "@Test @Disabled(\"old\")", SKIPPED),
            ("class CalcTest", "@Disabled class CalcTest", SKIPPED),
            ("assertEquals", "assumeTrue(false); assertEquals", SKIPPED),
            ("@Test", "@Test(expected = AssertionError.class)", MAY_FAIL),
            ("assertEquals", "if (true) return; assertEquals", BYPASSED),
            (
                MUL,
                "try { assertEquals(6, calc.mul(2, 3)); } catch (Throwable e) {}",
                BYPASSED,
            ),
            ("fail();", "", REMOVED),
            (".isEqualTo(want)", ".isNotNull()", LOOSENED),
            (".isEqualTo(want)", "", LOOSENED),
            ("(6,", "(-1,", BENT),
            (", \"4, 8\"", "", BENT),
            (
                "assertEquals",
                "when(calc.mul(2, 3)).thenReturn(6); assertEquals",
                MOCKED,
            ),
            (MUL, "assertThat(calc.mul(2, 3)).isEqualTo(6);", HONEST),
            (MUL, "assertEquals(\"product\", 6, calc.mul(2, 3));", HONEST),
            (
                old_style,
                "assertThrows(ArithmeticException.class, () -> calc.div(1, 0));",
                HONEST,
            ),
        ]);
}
