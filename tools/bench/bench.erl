%% The benchmarks' harness. A topic is a module tools/bench/topic_NAME.erl that exports run/0 and prints Markdown;
%% `make bench' runs them all, and `make bench ONLY=NAME' one.
-module(bench).

-export([main/0]).
-export([time/2, measure/2, evenly/2, geometric_mean/1]).
-export([heading/1, note/2, table/2, figure/1]).

-define(MIN_ROUNDS, 3).
-define(MIN_NS,     200000000).
-define(MAX_NS,     2000000000).


main() ->
    ok = io:setopts([{encoding, unicode}]),
    try
        Topics = topics(test_support:setting("ONLY")),
        machine(),
        [ test_support:in_process(fun Topic:run/0) || Topic <- Topics ],
        halt(0)
    catch
        Class:Reason:Stack -> test_support:fail("a benchmark failed: ~P~n~P", [{Class, Reason}, 60, Stack, 30])
    end.


topics(Only) ->
    Names = [ filename:basename(Name, ".erl") || "topic_" ++ Name <- filelib:wildcard("topic_*.erl", "tools/bench") ],
    case [ list_to_atom("topic_" ++ Name) || Name <- Names, Only =:= none orelse Only =:= Name ] of
        [] -> test_support:fail("ONLY takes one of: ~ts", [lists:join(", ", Names)]);
        Topics -> Topics
    end.


machine() ->
    Noop = time(fun(_) -> lib_path_nif:noop() end, lists:seq(1, 10000)),
    note("~ts, ~b schedulers, OTP ~s. An empty NIF call takes ~ts ns.",
         [cpu(), erlang:system_info(schedulers_online), erlang:system_info(otp_release), figure(Noop * 1000)]).


cpu() ->
    case re:run(os:cmd("cat /proc/cpuinfo"), "model name\\s*: (.*)", [{capture, [1], list}, unicode]) of
        {match, [Model]} -> Model;
        nomatch -> erlang:system_info(system_architecture)
    end.


%% The mean µs of `Fun(Input)' over `Inputs', in the best of several rounds.
time(Fun, Inputs) ->
    #{best := Best} = measure(Fun, Inputs),
    Best.


%% Runs rounds of `Fun' over `Inputs' in a new process: at least three and for 0.2 s, but none is begun after 2 s.
%% Gives the µs a call in the `best' round and in the `mean' one, and the first round's `results' to check.
measure(Fun, [_ | _] = Inputs) ->
    test_support:in_process(fun() -> measure_here(Fun, Inputs) end).


measure_here(Fun, Inputs) ->
    {First, Results} = timed(fun() -> lists:map(Fun, Inputs) end),
    Rounds = rounds(fun() -> lists:foreach(Fun, Inputs) end, [First], 1, First),
    PerCall = 1000 * length(Inputs),
    #{best => lists:min(Rounds) / PerCall, mean => lists:sum(Rounds) / length(Rounds) / PerCall, results => Results}.


rounds(_Round, Times, Count, Total) when Total >= ?MAX_NS; Total >= ?MIN_NS, Count >= ?MIN_ROUNDS ->
    Times;
rounds(Round, Times, Count, Total) ->
    {Time, ok} = timed(Round),
    rounds(Round, [Time | Times], Count + 1, Total + Time).


timed(Fun) ->
    Start = erlang:monotonic_time(nanosecond),
    Result = Fun(),
    {erlang:monotonic_time(nanosecond) - Start, Result}.


%% At most `Count' evenly spaced items of a list.
evenly(Count, List) when length(List) =< Count ->
    List;
evenly(Count, List) ->
    Items = list_to_tuple(List),
    [ element(1 + (2 * N + 1) * tuple_size(Items) div (2 * Count), Items) || N <- lists:seq(0, Count - 1) ].


geometric_mean(Numbers) ->
    math:exp(lists:sum([ math:log(Number) || Number <- Numbers ]) / length(Numbers)).


heading(Text) -> note("## ~ts", [Text]).


note(Format, Args) -> io:format(Format ++ "~n~n", Args).


%% A Markdown table. A cell is text, an atom or a number.
table(Header, Rows) ->
    Rule = [ "---" || _ <- Header ],
    [ io:format("| ~ts |~n", [lists:join(" | ", lists:map(fun figure/1, Row))]) || Row <- [Header, Rule | Rows] ],
    io:nl().


%% A float to about three digits, an integer with commas.
figure(Integer) when is_integer(Integer), Integer >= 1000 ->
    [figure(Integer div 1000), io_lib:format(",~3..0b", [Integer rem 1000])];
figure(Integer) when is_integer(Integer) -> integer_to_list(Integer);
figure(Float) when is_float(Float), abs(Float) >= 100 -> figure(round(Float));
figure(Float) when is_float(Float), abs(Float) >= 10 -> float_to_list(Float, [{decimals, 1}]);
figure(Float) when is_float(Float), abs(Float) >= 1 -> float_to_list(Float, [{decimals, 2}]);
figure(Float) when is_float(Float) -> float_to_list(Float, [{decimals, 3}]);
figure(Atom) when is_atom(Atom) -> atom_to_list(Atom);
figure(Text) -> Text.
