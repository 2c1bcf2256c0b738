%% Each of these runs in a VM of its own. With one scheduler, no search can end while the test waits for a processor.
-module(hot_loading_tests).

-include_lib("eunit/include/eunit.hrl").


hot_loading_test_() ->
    Tests = [fun reloading_every_module_keeps_maps_and_searches/0,
             fun reloading_the_stubs_is_refused_and_harmless/0,
             fun deleting_the_stubs_keeps_maps/0,
             fun deleting_the_stubs_in_mid_search_is_survived/0],
    [ {atom_to_list(element(2, erlang:fun_info(Test, name))),
       {timeout, 60, fun() -> test_vm:run(Test, ["+S", "1"]) end}}
      || Test <- Tests ].


%% Runs `Fun' while a direct search and a pool's are both under way, and checks their answers.
while_searching(Fun) ->
    ok = test_map:load(maze, test_load:maze(1024)),
    {ok, Grid} = lib_path:grid(maze),
    {X, Z} = Goal = test_load:maze_end(1024),
    {ok, Cells, Cost} = lib_path_search:path(Grid, {0, 0}, Goal),
    {ok, Pool} = lib_path_pool:start_link(#{workers => 1}),
    Requests = [ lib_path_pool:request(Pool, {map, maze}, {0, 0}, Goal, #{}) || _ <- lists:seq(1, 3) ],
    {Caller, Monitor} = spawn_monitor(fun() -> exit({found, lib_path:astar_search(maze, 0, 0, X, Z)}) end),
    test_load:wait_for_stats(#{jobs => 2}),
    Held = [Caller | element(2, process_info(Pool, links)) -- [self()]],
    lists:foreach(fun suspend/1, Held),
    ?assertMatch(#{jobs := 2}, lib_path:stats()),
    Fun(),
    lists:foreach(fun erlang:resume_process/1, Held),
    ?assert({found, {Cells, Cost}} =:= receive {'DOWN', Monitor, _, _, Reason} -> Reason end),
    [ ?assert({ok, Cells, Cost} =:= receive {lib_path, Ref, Reply} -> Reply end) || Ref <- Requests ],
    ?assertEqual([maze], lib_path:maps()),
    ?assertEqual(floor, lib_path_grid:get(Grid, {0, 0})).


%% The plain call can fail with `internal_error' while its process is on a dirty scheduler.
suspend(Pid) ->
    true = erlang:suspend_process(Pid, [asynchronous]),
    test_support:wait_until(fun() -> process_info(Pid, status) =:= {status, suspended} end).


reloading_every_module_keeps_maps_and_searches() ->
    Modules = [ Module || Module <- erlang_modules(), Module =/= lib_path_nif ],
    ok = code:ensure_modules_loaded(Modules),
    while_searching(fun() -> [ {module, Module} = c:l(Module) || Module <- Modules ] end),
    [ ?assert(code:soft_purge(Module)) || Module <- Modules ].


erlang_modules() ->
    Beams = filelib:wildcard("lib_path*.beam", filename:dirname(code:which(lib_path))),
    [ list_to_atom(filename:rootname(Beam)) || Beam <- Beams ].


reloading_the_stubs_is_refused_and_harmless() ->
    ok = logger:set_primary_config(level, none),
    while_searching(fun() -> [ {error, on_load_failure} = c:l(lib_path_nif) || _ <- [once, twice] ] end).


delete_stubs() ->
    true = code:delete(lib_path_nif),
    _ = code:purge(lib_path_nif).


deleting_the_stubs_keeps_maps() ->
    Owner = spawn(timer, sleep, [infinity]),
    ok = lib_path:load_map(owned, {rows, [".#"]}, #{owner => Owner}),
    {ok, Old} = lib_path:grid(owned),
    delete_stubs(),
    ?assertError(badarg, lib_path_grid:get(Old, {1, 0})),
    {ok, New} = lib_path:grid(owned),
    ?assertEqual(ok, lib_path_grid:set(New, [{{1, 0}, floor}])),
    ?assertEqual({[{0, 0}, {1, 0}], 1.0}, lib_path:astar_search(owned, 0, 0, 1, 0)),
    exit(Owner, kill),
    test_load:wait_for_stats(#{maps => 0}).


%% No map or handle is left to keep the library mapped, while its thread frees the searches' memory.
deleting_the_stubs_in_mid_search_is_survived() ->
    Search = fun() ->
                     {Grid, From, Goal} = test_load:slow_query(),
                     %% A crash would leave the job, in its stack trace, on the logger's heap.
                     try lib_path_search:path(Grid, From, Goal) catch error:_ -> exit(interrupted) end
             end,
    Round = fun(Number) ->
                    {_, Monitor} = spawn_monitor(Search),
                    %% Loading the grid takes scratch memory too.
                    test_load:wait_for_stats(#{searches => Number}),
                    test_support:wait_until(fun() -> map_get(scratch_bytes, lib_path:stats()) > 4 bsl 20 end),
                    delete_stubs(),
                    receive {'DOWN', Monitor, _, _, Reason} -> ?assertNotEqual(normal, Reason) end,
                    test_load:wait_for_stats(#{jobs => 0, grids => 0, bytes => 0})
            end,
    lists:foreach(Round, [1, 2, 3]).
