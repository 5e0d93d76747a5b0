using Test

println(@test 1 + 1 == 2)
@test 0.1 + 0.2 ≈ 0.3 atol = 1e-9
@test isapprox(1, 1.1; atol = 0.2)
@test 1 < 2 < 3 && !isempty([1])
@test [1, 2] isa Vector{Int}
@test all([1, 2] .> 0)
@test 1 == 2 broken = true
@test error("never evaluated") skip = true
@test_broken error("thrown")
@test_throws DomainError sqrt(-1)
@test_throws "not found" Dict(1 => 2)[3]
@test_throws ErrorException("x") error("x")

# prints: Test Passed
