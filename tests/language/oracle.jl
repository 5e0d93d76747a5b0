# Runs each numbered script in a folder, and writes what it prints to the same name with ".out".
# One process serves them all, since starting Julia takes longer than most of them do.

function run_script(path)
    # Each script has a module of its own, whose name the caller removes from the output.
    scope = Core.eval(Main, :(module Script end))
    open(path * ".out", "w") do file
        redirect_stdout(file) do
            pushdisplay(TextDisplay(file))
            try
                Base.include(scope, path)
            catch e
                println("uncaught ", typeof(e isa LoadError ? e.error : e))
            end
            popdisplay()
        end
    end
end

foreach(run_script, filter(endswith(".jl"), readdir(pop!(ARGS); join=true)))
