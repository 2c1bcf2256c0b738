%% An edit that stops half way must not hold up the others.
-module(edit_turn_tests).

-include_lib("eunit/include/eunit.hrl").

-define(FLOOD, {{rect, {0, 1}, {2047, 2047}}, {cost, 3}}).


%% A job that nobody resumes is what a suspended process has.
a_stalled_edit_is_overtaken_and_neither_is_lost_test() ->
    Grid = test_map:grid(test_load:maze(2048)),
    {more, _, _} = Stalled = lib_path_nif:grid_set(Grid, lib_path_pack:changes([?FLOOD])),
    ok = lib_path_grid:set(Grid, [{{0, 0}, pit}]),
    ?assertEqual([pit, wall], [ lib_path_grid:get(Grid, {0, Z}) || Z <- [0, 1] ]),
    ok = lib_path_job:finish(Stalled),
    ?assertEqual([pit, {cost, 3}], [ lib_path_grid:get(Grid, {0, Z}) || Z <- [0, 1] ]).


an_edit_that_raises_ends_its_job_test() ->
    Grid = test_map:grid(test_load:maze(2048)),
    #{jobs := Jobs} = lib_path:stats(),
    Edit = fun() -> ?assertError({bad_option, max_scratch_bytes}, lib_path_grid:set(Grid, [?FLOOD])) end,
    test_support:with_env(max_scratch_bytes, plenty, Edit),
    ?assert(map_get(jobs, lib_path:stats()) =< Jobs),
    ?assertEqual(wall, lib_path_grid:get(Grid, {0, 1})).


quick_edits_do_not_starve_a_long_one_test() ->
    Grid = test_map:grid(test_load:maze(2048)),
    Door = fun Swing([Now, Next]) -> ok = lib_path_grid:set(Grid, [{{0, 0}, Now}]), Swing([Next, Now]) end,
    Doors = [ spawn_monitor(fun() -> Door([wall, floor]) end) || _ <- [1, 2] ],
    try
        ?assertEqual(ok, lib_path_grid:set(Grid, [?FLOOD]))
    after
        [ begin exit(Pid, kill), receive {'DOWN', Monitor, _, _, killed} -> ok end end || {Pid, Monitor} <- Doors ]
    end.
