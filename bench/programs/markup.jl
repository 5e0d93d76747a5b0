# Renders a tree of elements as text, by interpolation, `map` and `join`.
struct Element
    tag
    attributes
    children
end
element(tag, children...; attributes...) = Element(tag, attributes, collect(Any, children))

render(text::String) = replace(text, '<' => "&lt;")
function render(e::Element)
    attributes = join(" $name=\"$value\"" for (name, value) in e.attributes)
    return "<$(e.tag)$attributes>$(join(map(render, e.children)))</$(e.tag)>"
end

row(i) = element(:tr, element(:td, "item $i"), element(:td, "$i < $(i + 1)"; class="sum"); id=i)
println(sum(i -> length(render(row(i))), 1:100_000))
