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


editors_that_wait_sleep_and_are_woken_with_clean_mailboxes_test() ->
    Grid = test_map:grid(test_load:maze(2048)),
    Holder = lib_path_nif:grid_set(Grid, lib_path_pack:changes([?FLOOD])),
    {asleep, Job, Carry, _} = lib_path_nif:grid_set(Grid, lib_path_pack:changes([{{0, 0}, pit}])),
    Alarm = make_ref(),
    ?assertNot(lib_path_nif:set_alarm(Job, Alarm)),
    {asleep, Job, Carry, _} = lib_path_nif:supply(Job, Carry),
    ?assert(lib_path_nif:set_alarm(Job, Alarm)),
    ok = lib_path_job:finish(Holder),
    receive Alarm -> ok = lib_path_job:finish(lib_path_nif:supply(Job, Carry)) end,
    ?assertEqual(pit, lib_path_grid:get(Grid, {0, 0})),
    Editors = start_editors(Grid, lists:seq(1, 300)),
    ok = lib_path_grid:set(Grid, [setelement(2, ?FLOOD, wall)]),
    await_editors(Grid, Editors).


%% They stand in the queue before the live ones, and so are given the turn first.
suspended_and_killed_sleepers_are_passed_over_test() ->
    Grid = test_map:grid(test_load:maze(2048)),
    Holder = lib_path_nif:grid_set(Grid, lib_path_pack:changes([?FLOOD])),
    {Suspended, Killed} = lists:split(50, start_editors(Grid, lists:seq(1, 100))),
    Settled = [{status, waiting}, undefined],
    [ test_support:wait_until(fun() -> lists:member(process_info(Pid, status), Settled) end)
      || {_, Pid, _} <- Suspended ++ Killed ],
    [ catch erlang:suspend_process(Pid) || {_, Pid, _} <- Suspended ],
    [ begin demonitor(Monitor, [flush]), exit(Pid, kill) end || {_, Pid, Monitor} <- Killed ],
    Live = start_editors(Grid, lists:seq(101, 150)),
    ok = lib_path_job:finish(Holder),
    await_editors(Grid, Live),
    [ catch erlang:resume_process(Pid) || {_, Pid, _} <- Suspended ],
    await_editors(Grid, Suspended).


start_editors(Grid, Columns) ->
    Edit = fun(X) -> ok = lib_path_grid:set(Grid, [{{X, 0}, pit}]), exit(process_info(self(), messages)) end,
    [ {X, Pid, Monitor} || X <- Columns, {Pid, Monitor} <- [spawn_monitor(fun() -> Edit(X) end)] ].


await_editors(Grid, Editors) ->
    [ receive {'DOWN', Monitor, _, _, Left} -> ?assertEqual({messages, []}, Left) end || {_, _, Monitor} <- Editors ],
    ?assertEqual([pit], lists:usort([ lib_path_grid:get(Grid, {X, 0}) || {X, _, _} <- Editors ])).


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
