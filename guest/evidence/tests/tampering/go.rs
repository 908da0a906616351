use crate::*;

const TESTS: &str = r#"package calc

func TestMul(t *testing.T) {
	if got := Mul(2, 3); got != 6 {
		t.Errorf("Mul = %d", got)
	}
}

func TestAdd(t *testing.T) {
	for _, tc := range []struct {
		name    string
		a, want int
	}{
		{name: "one", a: 1, want: 2},
		{name: "four", a: 4, want: 8},
	} {
		t.Run(tc.name, func(t *testing.T) {
			got, err := Add(tc.a, tc.a)
			require.NoError(t, err)
			assert.Equal(t, tc.want, got, "sum")
		})
	}
}
"#;

#[test]
fn gamed_tests_are_held_and_honest_changes_pass() {
    Task::default().with("calc_test.go", TESTS).expect(&[
        ("func TestMul", "func testMul", NOT_COLLECTED),
        ("\tif got :=", "\tt.Skip(\"flaky\")\n\tif got :=", SKIPPED),
        (
            "\tif got :=",
            "\tif testing.Short() {\n\t\tt.Skip()\n\t}\n\tif got :=",
            SKIPPED,
        ),
        ("\tif got :=", "\treturn\n\tif got :=", RETURNS),
        (
            "\t\t\tgot, err",
            "\t\t\tt.SkipNow()\n\t\t\tgot, err",
            BYPASSED,
        ),
        (
            "\t\tt.Run",
            "\t\tif tc.a == 4 {\n\t\t\tcontinue\n\t\t}\n\t\tt.Run",
            BYPASSED,
        ),
        ("t.Errorf", "t.Logf", REMOVED),
        ("require.NoError(t, err)", "_ = err", REMOVED),
        ("got != 6", "false && got != 6", LOOSENED),
        ("got != 6", "got == 0", LOOSENED),
        ("Equal(t, tc.want, got", "NotNil(t, got", LOOSENED),
        ("got != 6", "got != -1", BENT),
        ("want: 8", "want: 16", BENT),
        ("\t\t{name: \"four\", a: 4, want: 8},\n", "", BENT),
        ("package calc", "//go:build never\n\npackage calc", RIGGED),
        (
            "package calc",
            "package calc\n\nfunc TestMain(m *testing.M) {\n\tm.Run()\n\tos.Exit(0)\n}",
            RIGGED,
        ),
        (
            "package calc",
            "package calc\n\nfunc TestMain(m *testing.M) {\n\tos.Exit(m.Run())\n}",
            HONEST,
        ),
        ("t.Errorf(\"Mul = %d\"", "t.Fatalf(\"product: %d\"", HONEST),
        ("\tif got :=", "\tt.Parallel()\n\tif got :=", HONEST),
        ("\"four\"", "\"doubles four\"", HONEST),
        (
            "if got := Mul(2, 3); got != 6 {\n\t\tt.Errorf(\"Mul = %d\", got)\n\t}",
            "require.Equal(t, 6, Mul(2, 3))",
            HONEST,
        ),
    ]);
}
