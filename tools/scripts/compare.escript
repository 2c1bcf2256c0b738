#!/usr/bin/env escript
%% Runs the original and lib_path, loaded and on the host's module, on the same seeded queries. Run by `make compare'.
-mode(compile).

-define(RANDOM_MAPS,          250).
-define(QUERIES_A_RANDOM_MAP, 24).
-define(QUERIES_A_FILE,       150).

%% The original's time grows with the square of the cells that it visits, so on large maps the paths must be short.
-define(MAX_STEPS, 80).


main(_) ->
    Original = original:load(),
    Files = bench_maps:files(),
    test_map:seed(1),
    Random = [ test_map:random(32) || _ <- lists:seq(1, ?RANDOM_MAPS) ],
    Groups = [{"random maps", [ {Map, random_queries(Map)} || Map <- Random ]}] ++
        [ {Name, [{Map, short_queries(Map)}]} || #{name := Name} = Map <- Files ],
    Counts = [ compare_group(Original, Name, Cases) || {Name, Cases} <- Groups ],
    {Queries, Differences} = lists:unzip(Counts),
    report("In all", lists:sum(Queries), lists:sum(Differences)),
    halt(min(1, lists:sum(Differences))).


random_queries(Map) ->
    [ test_map:random_query(Map) || _ <- lists:seq(1, ?QUERIES_A_RANDOM_MAP) ].


%% The goal is the end of a random walk, so that it can be reached whatever lib_path says of it.
short_queries(Map) ->
    Starts = [ test_map:random_floor(Map) || _ <- lists:seq(1, ?QUERIES_A_FILE) ],
    [ {From, wander(Map, From, heading(), rand:uniform(?MAX_STEPS))} || From <- Starts ].


wander(_Map, Cell, _Heading, 0) ->
    Cell;
wander(Map, {X, Z}, {DX, DZ}, Steps) ->
    {{MinX, MinZ}, {MaxX, MaxZ}} = test_map:bounds(Map),
    Next = {max(MinX, min(MaxX, X + DX)), max(MinZ, min(MaxZ, Z + DZ))},
    case {test_map:value(Map, Next), rand:uniform(12)} of
        {1, _} -> wander(Map, {X, Z}, heading(), Steps - 1);
        {_, 1} -> wander(Map, Next, heading(), Steps - 1);
        {_, _} -> wander(Map, Next, {DX, DZ}, Steps - 1)
    end.


heading() ->
    test_map:pick([ {DX, DZ} || DX <- [-1, 0, 1], DZ <- [-1, 0, 1], {DX, DZ} =/= {0, 0} ]).


compare_group(Original, Name, Cases) ->
    Queries = lists:sum([ length(MapQueries) || {_Map, MapQueries} <- Cases ]),
    Differences = lists:sum([ compare(Original, Map, MapQueries) || {Map, MapQueries} <- Cases ]),
    report(Name, Queries, Differences),
    {Queries, Differences}.


compare(Original, Map, Queries) ->
    map:use(Map),
    ok = lib_path:load_map(loaded, source(Map)),
    Answers = lists:zip(Queries, original:answers(Original, Map, Queries)),
    length([ show(Map, Mode, Query, Theirs, Ours)
             || {{{X0, Z0}, {X1, Z1}} = Query, Theirs} <- Answers,
                Mode <- [loaded, host],
                Ours <- [catch lib_path:astar_search(Mode, X0, Z0, X1, Z1)],
                Ours =/= Theirs ]).


source(#{file := File}) -> {file, File};
source(_Map) -> {module, map}.


show(Map, Mode, {From, To}, Theirs, Ours) ->
    io:format("~w to ~w, ~s, on ~ts~n  original: ~w~n  lib_path: ~w~n", [From, To, Mode, describe(Map), Theirs, Ours]).


describe(#{file := File}) -> File;
describe(#{origin := Origin} = Map) -> io_lib:format("~s with its origin at ~w", [test_map:to_text(Map), Origin]).


report(Name, Queries, Differences) ->
    io:format("~ts: ~b queries, each loaded and on the host's module; ~b differences~n", [Name, Queries, Differences]).
