front_sources = files(
  '../syntax/brackets.c',
  '../syntax/deparse.c',
  '../syntax/lexer.c',
  '../syntax/literals.c',
  '../syntax/operators.c',
  '../syntax/statements.c',
  '../syntax/syntax.c',
  'assignment.c',
  'build.c',
  'calls.c',
  'control.c',
  'exports.c',
  'expressions.c',
  'foreign.c',
  'functions.c',
  'lower.c',
  'macros.c',
  'names.c',
  'refusals.c',
  'scopes.c',
  'templates.c',
  'types.c',
  'variables.c',
)

# Linked statically, because each shared library adds to the time that every run takes to start.
front_dependencies = [dependency('libutf8proc', static: true)]
