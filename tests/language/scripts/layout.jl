#!/usr/bin/env julia
# Where a line may break, and what a string's own lines become.
total = 1 +
        2 *
        3
pair = (1
        + 2,
        3,
)
choice = total > 1 ?
         "big" :
         "small"
both = true &&
       false
list = [1,
        2, # A comment.
        #= Another,
           of two lines. =#
        3]
column = [1
          2]
squares = [x^2
           for x in 1:4
           if x > 2]
a,
b = 1,
    2
f(x;
  k = 1,
) =
    x + k
println(total, pair, choice, both, list, column, squares, a, b, f(1,
    k = 2))

text = """
    first
      second $(total)

    $(choice) "quoted"
    joined \
    here
    """
show(text)
show("""  a
  b""")
show("""
	tab
	\tand escape""")
show("one \
      line
two")
show(raw"""
    a\n$b
    """)
println()

value = map(1:2) do x
    y = x + 1;

    y^2
end |> sum
result = (for i in 1:2
    global value += i
end; value)
println(result, [if x > 1
    :big
else
    :small
end for x in 1:2])

# prints: 7(3, 3)bigfalse[1, 2, 3][1, 2][9, 16]123
# prints: "first\n  second 7\n\nbig \"quoted\"\njoined here\n""  a\nb""tab\n\tand escape""one line\ntwo""a\\n\$b\n"
# prints: 16[:small, :big]
