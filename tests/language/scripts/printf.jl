using Printf

@printf("%d|%5d|%-5d|%05d|%+d|% d|%.3d|%i|%u\n", 1, 2, 3, -4, 5, 6, 7, typemin(Int), 0xff)
@printf("%x|%X|%#x|%08x|%o|%#o|%x|%ld|%lld\n", 255, 255, 255, 255, 8, 8, -255, 1, 2)
@printf("%f|%.2f|%8.3f|%-8.1f|%08.2f|%+.0f|%.1f|%.2f|%f\n", 1.5, 3.14159, -2.5, 1, -1.5, 2.5, 0.25, 1.5f0, -0.0)
@printf("%e|%.2E|%g|%g|%g|%.3g|%G|%a\n", 1234.5, 0.00012, 100000.0, 1e6, 1e-5, 3.14159, 1e-10, 1.5)
@printf("%f|%5.1f|%+f|%05f|%e\n", Inf, -Inf, Inf, NaN, NaN)
@printf("%s|%5s|%-5s|%.2s|%s|%s|%c|%3c|%%|%5s\n", "a", "b", "c", "héllo", :x, [1, 2], 'é', 'z', "é")
@printf("%*d|%.*f|%d|%d|%p\n", 4, 1, 2, 0.5, true, 2.0, Ptr{Cvoid}(255))

io = IOBuffer()
@printf(io, "%d %d ", (1, 2)...)
@printf io "%s" "é"
println(String(take!(io)), @sprintf("%6.2f%%", 99.5), Printf.format(Printf.Format("%." * "1f"), 0.26))

@printf("%5s|%-6.1s|%#s|%s|%s|%d|%x|%5.1f|%#.0f|%3d%%\n", "日本", "日本", "q", 1.5, SubString("abc", 2), typemax(UInt64), Int8(-1), 2, 1.0, Int32(7))
for bad in ("%d %d", "%y", "%", "none")
    try
        Printf.format(Printf.Format(bad), 1)
    catch
        println("rejected ", bad, @sprintf(""))
    end
end

# prints: 1|    2|3    |-0004|+5| 6|007|-9223372036854775808|255
# prints: ff|FF|0xff|000000ff|10|010|-ff|1|2
# prints: 1.500000|3.14|  -2.500|1.0     |-0001.50|+2|0.2|1.50|-0.000000
# prints: 1.234500e+03|1.20E-04|100000|1e+06|1e-05|3.14|1E-10|0x1.8p+0
# prints: Inf| -Inf|+Inf|  NaN|NaN
# prints: a|    b|c    |hé|x|[1, 2]|é|  z|%|    é
# prints:    1|0.50|1|2|0x00000000000000ff
# prints: 1 2 é 99.50%0.3
# prints:  日本|     |"q"|1.5|bc|18446744073709551615|-1|  2.0|1.|  7%
# prints: rejected %d %d
# prints: rejected %y
# prints: rejected %
# prints: rejected none
