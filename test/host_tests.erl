%% How astar_search/5 treats the host's `map' module when the map isn't loaded.
-module(host_tests).

-include_lib("eunit/include/eunit.hrl").

-define(BIG, (1 bsl 100)).


each_cell_is_read_once_and_within_bounds_test() ->
    test_map:seed(3),
    [ begin
          Map = test_map:random(70),
          {From, To} = test_map:random_query(Map),
          Reads = lists:sort(reads(Map, From, To)),
          ?assertEqual(lists:usort(Reads), Reads),
          ?assertEqual([], ordsets:subtract(Reads, lists:sort(test_map:cells(Map))))
      end
      || _ <- lists:seq(1, 100) ].


only_cells_around_the_search_are_read_test() ->
    Reads = reads({{0, 0}, {1023, 1023}}, fun(_, _) -> 0 end, {500, 500}, {510, 500}),
    ?assertEqual([], [ {X, 500} || X <- lists:seq(501, 510) ] -- Reads),
    ?assertEqual([], [ {X, Z} || {X, Z} <- Reads, abs(X - 505) > 24 orelse abs(Z - 500) > 24 ]).


a_blocked_goal_needs_no_search_test() ->
    ?assertEqual([{900, 900}], reads({{0, 0}, {1023, 1023}}, fun(_, _) -> 1 end, {0, 0}, {900, 900})).


the_map_may_change_between_calls_test() ->
    [ begin
          map:use(test_map:parse(Rows)),
          ?assertEqual(Expected, search({0, 0}, {2, 0}))
      end
      || {Rows, Expected} <- [{".../...", {[{0, 0}, {1, 0}, {2, 0}], 2.0}},
                              {".#./...", {[{0, 0}, {1, 1}, {2, 0}], 2.828}},
                              {".#./.#.", []},
                              {"../..", []},
                              {".../...", {[{0, 0}, {1, 0}, {2, 0}], 2.0}}] ].


%% A search that is waiting for cells must share nothing with another, even in its own process.
the_module_may_search_too_test() ->
    Map = test_map:parse(".#./..."),
    Get = fun(X, Z) ->
                  Outer = get(map),
                  map:use(test_map:parse("...")),
                  ?assertEqual({[{2, 0}, {1, 0}, {0, 0}], 2.0}, search({2, 0}, {0, 0})),
                  put(map, Outer),
                  test_map:value(Map, {X, Z})
          end,
    map:use(test_map:bounds(Map), Get),
    ?assertEqual({[{0, 0}, {1, 1}, {2, 0}], 2.828}, search({0, 0}, {2, 0})).


only_exactly_1_blocks_test() ->
    [ begin
          map:use({{0, 0}, {2, 0}}, fun(_, _) -> Value end),
          ?assertEqual({[{0, 0}, {1, 0}, {2, 0}], 2.0}, search({0, 0}, {2, 0}), Value)
      end
      || Value <- [0, 2, -1, 257, 1.0, true, undefined, "1", <<1>>, [1], {ok, 1}, ?BIG + 1] ].


an_exception_reaches_the_caller_unchanged_test() ->
    Stack = [{map, get, 2, [{line, 7}]}],
    [ begin
          map:use({{0, 0}, {40, 0}}, fun(X, _) when X =:= At -> erlang:raise(Class, Reason, Stack); (_, _) -> 0 end),
          ?assertEqual({Class, Reason, Stack}, try search({0, 0}, {40, 0}) catch C:R:S -> {C, R, S} end)
      end
      || Class <- [error, exit, throw], Reason <- [undef, badarg, {no_scene, 7}], At <- [1, 20, 40] ].


%% Cells are read a block at a time, and the original would never have asked for these.
an_exception_for_a_cell_that_the_search_never_needs_is_dropped_test() ->
    map:use({{-9, -9}, {20, 9}}, fun(X, Z) when X >= -1, X =< 10, abs(Z) =< 1 -> 0 end),
    ?assertEqual({[ {X, 0} || X <- lists:seq(0, 10) ], 10.0}, search({0, 0}, {10, 0})),
    ?assertError(function_clause, search({0, 1}, {10, 1})).


an_exception_in_the_bounds_reaches_the_caller_too_test() ->
    erase(map),
    ?assertMatch({'EXIT', {badarg, [{erlang, element, _, _}, {map, _, _, _} | _]}}, catch search({0, 0}, {1, 1})).


coordinates_may_be_any_size_test() ->
    Map = test_map:parse("#..##../..#..../#.#..../....#../.#..#.."),
    Path = [{0, 1}, {1, 1}, {2, 0}, {3, 1}, {4, 2}, {5, 3}, {6, 4}],
    Offsets = [ Sign * (1 bsl Bits) - 3 || Sign <- [1, -1], Bits <- [31, 32, 59, 63, 64, 2000] ],
    [ begin
          map:use(Map#{origin := {DX, DZ}}),
          ?assertEqual({[ {X + DX, Z + DZ} || {X, Z} <- Path ], 8.069999999999999},
                       search({DX, DZ + 1}, {DX + 6, DZ + 4}))
      end
      || DX <- [0 | Offsets], DZ <- Offsets ].


%% The original only compares with its bounds, so any term that sorts after the numbers is "no limit".
bounds_may_be_any_size_test() ->
    [ begin
          map:use({{Min, Min}, {Max, Max}}, fun(_, _) -> 0 end),
          ?assertEqual({[{-1, -1}, {0, 0}, {1, 1}], 2.828}, search({-1, -1}, {1, 1}), {Min, Max})
      end
      || {Min, Max} <- [{-1 bsl 31, 1 bsl 31}, {-1 bsl 63, 1 bsl 63}, {-?BIG, ?BIG}, {-1.0e300, infinity}] ].


%% As when the host divides its size in pixels by a tile's.
bounds_may_be_floats_test() ->
    map:use({{-0.5, 0.0}, {2.5, 1.0}}, fun(_, _) -> 0 end),
    ?assertEqual({[{0, 1}, {1, 1}, {2, 1}], 2.0}, search({0, 1}, {2, 1})),
    [ ?assertEqual([], search({0, 0}, To)) || To <- [{-1, 0}, {3, 0}, {0, -1}, {0, 2}] ].


empty_bounds_block_everything_test() ->
    ?assertEqual([], reads({{5, 5}, {4, 4}}, fun(_, _) -> 0 end, {4, 4}, {5, 5})),
    ?assertEqual([], search({4, 4}, {5, 5})).


a_walled_in_start_has_no_path_to_a_goal_however_far_test() ->
    map:use({{-?BIG, -?BIG}, {?BIG, ?BIG}}, fun(X, Z) when abs(X) =:= 2; abs(Z) =:= 2 -> 1; (_, _) -> 0 end),
    [ ?assertEqual([], search({0, 0}, {Far, -Far})) || Far <- [10000, 1 bsl 31, 1 bsl 32, 1 bsl 64, ?BIG] ].


a_path_may_be_longer_than_any_grid_test_() ->
    {timeout,
     60,
     fun() ->
             map:use({{0, 0}, {?BIG, 0}}, fun(_, _) -> 0 end),
             ?assert({[ {X, 0} || X <- lists:seq(0, 70000) ], 70000.0} =:= search({0, 0}, {70000, 0}))
     end}.


without_the_module_test() ->
    Search = "try lib_path:astar_search({dungeon, 7}, 0, 0, 1, 1) catch Class:Reason -> {Class, Reason} end",
    ?assertEqual({error, {map_not_loaded, {dungeon, 7}}}, test_support:erl([], Search)).


reads(Map, From, To) ->
    reads(test_map:bounds(Map), fun(X, Z) -> test_map:value(Map, {X, Z}) end, From, To).


%% The cells that one search asks for. They are noted in the dictionary, so they count only in the calling process.
reads(Bounds, Get, From, To) ->
    put(reads, []),
    map:use(Bounds, fun(X, Z) -> put(reads, [{X, Z} | get(reads)]), Get(X, Z) end),
    search(From, To),
    get(reads).


search({X0, Z0}, {X1, Z1}) -> lib_path:astar_search(not_loaded, X0, Z0, X1, Z1).
