#!/bin/sh
# Stands in for pytest. Each `def test_NAME` in test_*.py passes, unless calc.py says `broken NAME`.
files= report=
for argument; do
    case $argument in
    --junitxml=*) report=${argument#*=} ;;
    -*) ;;
    *) files="$files $argument" ;;
    esac
done
[ -f build/crash ] && exit 3
passed=0 failed=0 skipped=0 cases=
for name in $(sed -n 's/^def test_//p' ${files:-test_*.py}); do
    case $name in
    *_skipped) skipped=$((skipped + 1)) result='<skipped/>' ;;
    *)
        if grep -qs "broken $name" calc.py build/flaky; then
            failed=$((failed + 1)) result='<failure/>'
        else
            passed=$((passed + 1)) result=
        fi
        ;;
    esac
    cases="$cases<testcase name=\"$name\">$result</testcase>"
done
[ -n "$report" ] && mkdir -p "$(dirname "$report")" && echo "<testsuite>$cases</testsuite>" >"$report"
[ -f build/also ] && . build/also
echo "===== test session starts ====="
summary="$passed passed"
[ $failed -gt 0 ] && summary="$failed failed, $summary"
[ $skipped -gt 0 ] && summary="$summary, $skipped skipped"
echo "===== $summary in 0.01s ====="
[ $failed -eq 0 ]
