# Run lengths and base 64, through buffers and bytes.
const alphabet = ['A':'Z'; 'a':'z'; '0':'9'; '+'; '/']

function look_and_say(text)
    out, start = IOBuffer(), 1
    for i in 2:length(text)+1
        i <= ncodeunits(text) && text[i] == text[start] && continue
        print(out, i - start, text[start])
        start = i
    end
    return String(take!(out))
end

function base64(bytes)
    out = IOBuffer()
    for i in 1:3:length(bytes)-2
        word = Int(bytes[i]) << 16 | Int(bytes[i+1]) << 8 | bytes[i+2]
        foreach(shift -> write(out, alphabet[word>>shift&63+1]), 18:-6:0)
    end
    return take!(out)
end

text = foldl((text, _) -> look_and_say(text), 1:50; init="1")
println(length(text), " ", sum(Int, base64(codeunits(text))))
