%% lib_path_grid:prepare/1. path_property_tests checks the searches of prepared grids.
-module(prepare_tests).

-include_lib("eunit/include/eunit.hrl").


index(Grid) ->
    #{prepared := IsPrepared, index := Index} = lib_path_grid:info(Grid),
    ?assertEqual(Index =/= none, IsPrepared),
    Index.


prepared(Text) ->
    Grid = test_map:grid(Text),
    ok = lib_path_grid:prepare(Grid),
    Grid.


info_tells_which_index_test() ->
    ?assertEqual([none, hub_labels, separators],
                 lists:map(fun index/1, [test_map:grid(".#./..."), prepared(".#./..."), prepared(".#./.2.")])).


info_tells_whether_the_index_is_exact_test() ->
    Grid = prepared(".#./..."),
    After = fun(ok) -> {index(Grid), map_get(index_exact, lib_path_grid:info(Grid))} end,
    ?assertEqual({hub_labels, true}, After(ok)),
    ?assertEqual({hub_labels, false}, After(lib_path_grid:block(Grid, door, {1, 1}))),
    ?assertEqual({hub_labels, true}, After(lib_path_grid:unblock(Grid, door))),
    ?assertEqual({hub_labels, false}, After(lib_path_grid:set(Grid, [{{1, 1}, {cost, 2}}]))),
    ?assertEqual({separators, true}, After(lib_path_grid:prepare(Grid))),
    ?assertEqual({none, false}, After(lib_path_grid:set(Grid, [{{1, 1}, floor}]))).


copies_share_the_index_until_they_are_edited_test() ->
    Grid = prepared(".#./..."),
    Copy = lib_path_grid:copy(Grid),
    ?assertEqual(hub_labels, index(Copy)),
    ok = lib_path_grid:set(Copy, [{{1, 0}, floor}]),
    ?assertEqual([hub_labels, none], [index(Grid), index(Copy)]),
    ?assertMatch([{ok, _, 2.828}, {ok, _, 2.0}], [ lib_path_search:path(G, {0, 0}, {2, 0}) || G <- [Grid, Copy] ]).


the_drop_in_gives_the_same_terms_test() ->
    test_map:seed(1),
    Map = test_map:random(60, 60, 0.2),
    Grid = test_map:grid(Map),
    ok = lib_path:load_map(?MODULE, {grid, Grid}, #{owner => self()}),
    Queries = [ test_map:random_query(Map) || _ <- lists:seq(1, 300) ],
    Answers = fun() -> [ lib_path:astar_search(?MODULE, X0, Z0, X1, Z1) || {{X0, Z0}, {X1, Z1}} <- Queries ] end,
    Before = Answers(),
    ok = lib_path_grid:prepare(Grid),
    ?assertEqual(Before, Answers()),
    lib_path:unload_map(?MODULE).


searches_and_edits_go_on_meanwhile_test_() -> {timeout, 60, fun searches_and_edits_go_on_meanwhile/0}.


searches_and_edits_go_on_meanwhile() ->
    test_map:seed(1),
    Grid = test_map:grid(test_map:random(150, 150, 0.02)),
    {more, _, _} = Unfinished = lib_path_nif:grid_prepare(Grid, nil),
    ok = lib_path_grid:set(Grid, [{{rect, {0, 0}, {9, 0}}, floor}, {{rect, {10, 0}, {10, 149}}, wall}]),
    ?assertMatch({ok, _, 9.0}, lib_path_search:path(Grid, {0, 0}, {9, 0})),
    ?assertEqual(ok, lib_path_job:finish(Unfinished)),
    ?assertEqual(hub_labels, index(Grid)),
    ?assertEqual({error, blocked_goal}, lib_path_search:path(Grid, {0, 0}, {10, 5})).


a_refusal_leaves_the_grid_as_it_was_test() ->
    Grid = test_map:grid(test_load:maze(512)),
    Prepare = fun() -> lib_path_grid:prepare(Grid) end,
    ?assertError(system_limit, test_support:with_env(max_scratch_bytes, 1 bsl 20, Prepare)),
    ?assertEqual(none, index(Grid)),
    ?assertMatch({ok, _, _}, lib_path_search:path(Grid, {0, 0}, test_load:maze_end(512))).


landmarks_stand_in_when_memory_is_short_test_() -> {timeout, 60, fun landmarks_stand_in_when_memory_is_short/0}.


landmarks_stand_in_when_memory_is_short() ->
    test_map:seed(1),
    Map = test_map:random(200, 200, 0.03),
    Index = fun() -> Grid = test_map:grid(Map), ok = lib_path_grid:prepare(Grid), index(Grid) end,
    ?assertEqual([hub_labels, landmarks], [Index(), test_support:with_env(max_scratch_bytes, 4 bsl 20, Index)]).
