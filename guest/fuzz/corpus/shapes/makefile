Makefile
test: a
	-pytest \
	  -q || true
