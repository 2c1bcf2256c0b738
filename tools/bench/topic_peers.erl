%% The core beside other Rust pathfinders (tools/core_bench), and then the same queries from Erlang.
-module(topic_peers).

-export([run/0]).

-define(QUERIES, 300).
-define(TURNS,   5).


run() ->
    bench:heading("Beside other pathfinders"),
    case [ Map || #{file := File} = Map <- bench_maps:files(), filelib:is_regular(File ++ ".scen") ] of
        [] ->
            bench:note("Skipped: this needs MAPS=dir, with Moving AI maps and their .scen files.", []);
        Maps ->
            io:put_chars(rust([])),
            crossing(Maps),
            two_processes(Maps)
    end.


rust(Arguments) ->
    Cargo = ["run", "--quiet", "--release", "--locked", "--package", "lib_path_bench", "--"],
    case test_support:run("cargo", Cargo ++ [test_support:setting("MAPS") | Arguments], []) of
        {0, Output} -> Output;
        {_, Output} -> test_support:fail("~ts", [Output])
    end.


crossing(Maps) ->
    bench:note("### From Erlang", []),
    Over = ["Over Rust, µs", "Allowed"],
    Header = ["Map", "Queries", "Rust, µs", "Turns, µs" | Over] ++ ["Cells, µs" | Over],
    bench:table(Header, lists:map(fun crossing_row/1, Maps)),
    bench:note("Each query is at its best of several rounds, on both sides. Only those that stay on the calling "
               "scheduler are counted. Allowed is 0.5 µs, and 10 ns for each cell returned.",
               []).


%% The two sides take turns, so that a slow spell of the machine spoils neither.
crossing_row(#{name := Name} = Map) ->
    Grid = grid(Map),
    Search = fun(Options) -> fun({From, To}) -> lib_path_search:path(Grid, From, To, Options) end end,
    Searches = [Search(#{format => turns}), Search(#{})],
    Queries = [ Query || Query <- maps:keys(rust_times(Name)), stays(fun() -> (Search(#{}))(Query) end) ],
    Turn = fun() ->
                   RustTimes = rust_times(Name),
                   Time = fun(Fun) -> test_support:in_process(fun() -> each_at_its_best(Fun, Queries) end) end,
                   [[ map_get(Query, RustTimes) || Query <- Queries ] | lists:map(Time, Searches)]
           end,
    Best = fun(_, Bests) -> lists:zipwith(fun lesser/2, Turn(), Bests) end,
    [Rust | Times] = lists:map(fun mean/1, lists:foldl(Best, Turn(), lists:seq(2, ?TURNS))),
    Columns = fun({Fun, Time}) ->
                      [Time, Time - Rust, 0.5 + 0.01 * mean([ length(element(2, Fun(Query))) || Query <- Queries ])]
              end,
    [Name, length(Queries), Rust | lists:flatmap(Columns, lists:zip(Searches, Times))].


rust_times(Name) ->
    maps:from_list([ {{{X0, Z0}, {X1, Z1}}, list_to_float(Micros)}
                     || Line <- string:lexemes(rust(["queries", Name]), "\n"),
                        [Micros | Numbers] <- [string:lexemes(Line, " ")],
                        [X0, Z0, X1, Z1] <- [lists:map(fun list_to_integer/1, Numbers)] ]).


%% Three times, since a search near the limit leaves only now and then.
stays(Search) ->
    Dirty = fun() -> map_get(dirty_searches, lib_path:stats()) end,
    Before = Dirty(),
    [ Search() || _ <- [1, 2, 3] ],
    Dirty() =:= Before.


%% The µs of each query.
each_at_its_best(Search, Queries) ->
    Time = fun(Query) ->
                   Start = os:perf_counter(),
                   Search(Query),
                   os:perf_counter() - Start
           end,
    Round = fun(_, Bests) -> lesser(lists:map(Time, Queries), Bests) end,
    Bests = lists:foldl(Round, lists:map(Time, Queries), lists:seq(1, 15)),
    [ erlang:convert_time_unit(Best, perf_counter, nanosecond) / 1000 || Best <- Bests ].


lesser(Times, Others) -> lists:zipwith(fun erlang:min/2, Times, Others).


two_processes(Maps) ->
    bench:note("### Two processes on one grid", []),
    bench:table(["Map", "One, searches a second", "Two", "×"], lists:map(fun two_processes_row/1, Maps)).


two_processes_row(#{name := Name} = Map) ->
    {Grid, Queries} = {grid(Map), bench:evenly(?QUERIES, bench_maps:scenarios(Map))},
    Round = fun() -> [ lib_path_search:path(Grid, From, To, #{format => turns}) || {From, To, _} <- Queries ] end,
    Rates = [ [ length(Queries) * rounds_a_second(Count, Round) || Count <- [1, 2] ] || _ <- lists:seq(1, ?TURNS) ],
    [One, Two] = [ lists:max([ lists:nth(Count, Pair) || Pair <- Rates ]) || Count <- [1, 2] ],
    [Name, One, Two, Two / One].


rounds_a_second(Processes, Round) ->
    Start = erlang:monotonic_time(microsecond),
    Loop = fun Loop(Done) ->
                   case erlang:monotonic_time(microsecond) - Start of
                       Elapsed when Elapsed > 500000 -> exit({rate, Done * 1.0e6 / Elapsed});
                       _ -> Round(), Loop(Done + 1)
                   end
           end,
    Monitors = [ element(2, spawn_monitor(fun() -> Loop(0) end)) || _ <- lists:seq(1, Processes) ],
    lists:sum([ receive {'DOWN', Monitor, _, _, Reason} -> {rate, Rate} = Reason, Rate end || Monitor <- Monitors ]).


grid(Map) -> test_map:grid(Map, #{diagonal => no_corner_cutting, diagonal_cost => math:sqrt(2)}).


mean(Numbers) -> lists:sum(Numbers) / length(Numbers).
