%% Every limit, in a VM whose address space is capped a little above what it has. Going past the cap would end that VM.
-module(limit_tests).

-include_lib("eunit/include/eunit.hrl").

-define(MiB, (1 bsl 20)).


limits_test_() ->
    Tests = [fun sizes_are_refused/0,
             fun files_are_refused/0,
             fun too_many_costs_are_refused/0,
             fun long_answers_are_refused/0,
             fun the_scratch_limit_holds/0,
             fun searches_stop_before_memory_runs_out/0,
             fun an_answer_that_does_not_fit_is_refused/0,
             fun loads_and_edits_stop_before_memory_runs_out/0],
    [ {atom_to_list(element(2, erlang:fun_info(Test, name))), {timeout, 120, fun() -> in_vm(Test) end}}
      || os:type() =:= {unix, linux}, Test <- Tests ].


in_vm(Test) ->
    Run = fun() ->
                  Test(),
                  test_load:collect_garbage(),
                  test_load:wait_for_stats(#{jobs => 0, scratch_bytes => 0}),
                  ?assertMatch({ok, _, _}, lib_path_search:path(test_map:grid("..."), {0, 0}, {2, 0}))
          end,
    test_vm:run(Run, ["+S", "2", "+SDio", "1"]).


%% What `ulimit -v' sets.
cap(SpareBytes) ->
    Limit = test_load:process_bytes("VmSize") + SpareBytes,
    {0, _} = test_support:run("prlimit", ["--pid", os:getpid(), "--as=" ++ integer_to_list(Limit)], []).


open_grid(Side) ->
    {ok, Grid} = lib_path_grid:new({cells, Side, Side, binary:copy(<<0>>, Side * Side)}),
    garbage_collect(),
    Grid.


sizes_are_refused() ->
    Row = binary:copy(<<".">>, 65535),
    cap(200 * ?MiB),
    Never = fun(_, _) -> error(read) end,
    [ ?assertEqual({error, {too_large, Width, Height}}, lib_path_grid:new(Source))
      || {Width, Height} <- [{65536, 1}, {1, 65536}, {8193, 8192}, {65535, 65535}, {1 bsl 70, 1 bsl 70}],
         Source <- [{cells, Width, Height, <<>>}, {function, Width, Height, Never}] ],
    Claim = "type octile\nheight 60000\nwidth 60000\nmap\n.",
    ?assertMatch({error, {too_large, _, _}}, lib_path_grid:new({text, Claim})),
    ?assertMatch({error, {too_large, _, _}}, lib_path_grid:new({rows, lists:duplicate(65535, Row)})),
    ?assertError(system_limit, lib_path_grid:new({rows, lists:duplicate(10000, Row)})),
    ?assertMatch({error, {out_of_range, _}}, lib_path_grid:new({rows, [".."]}, #{origin => {(1 bsl 31) - 1, 0}})),
    map:use({{0, 0}, {1 bsl 40, 1 bsl 40}}, Never),
    ?assertMatch({error, {too_large, _, _}}, lib_path_grid:new({module, map})).


files_are_refused() ->
    Check = fun(Dir) ->
                    Name = filename:join(Dir, "sparse.map"),
                    {ok, File} = file:open(Name, [write]),
                    cap(200 * ?MiB),
                    ok = file:pwrite(File, (1 bsl 30) - 1, "."),
                    ?assertEqual({error, {file, Name, enomem}}, lib_path_grid:new({file, Name})),
                    ok = file:pwrite(File, 1 bsl 30, "."),
                    ?assertEqual({error, {file, Name, too_large}}, lib_path_grid:new({file, Name})),
                    ?assertEqual({error, {file, Dir, not_regular}}, lib_path_grid:new({file, Dir}))
            end,
    test_support:with_tmp_dir(Check).


too_many_costs_are_refused() ->
    Grid = open_grid(300),
    cap(200 * ?MiB),
    ?assertEqual({error, too_many_costs},
                 lib_path_grid:set(Grid, [ {{X, 0}, {cost, X + 1}} || X <- lists:seq(1, 251) ])).


long_answers_are_refused() ->
    Open = open_grid(2100),
    Maze = test_map:grid(test_load:maze(3000)),
    cap(400 * ?MiB),
    ?assertError(system_limit, lib_path_search:reachable(Open, {0, 0}, 1.0e9)),
    ?assertError(system_limit, lib_path_grid:draw(Open, [])),
    ?assertError(system_limit, lib_path_search:path(Maze, {0, 0}, test_load:maze_end(3000))).


the_scratch_limit_holds() ->
    Grid = open_grid(8192),
    cap(2048 * ?MiB),
    Before = test_load:process_bytes("VmHWM"),
    ok = application:set_env(lib_path, max_scratch_bytes, 32 * ?MiB),
    Flood = fun() -> exit(catch lib_path_field:new(Grid, [{0, 0}])) end,
    Monitors = [ Monitor || _ <- lists:seq(1, 6), {_, Monitor} <- [spawn_monitor(Flood)] ],
    [ receive {'DOWN', M, _, _, Reason} -> ?assertMatch({'EXIT', {system_limit, _}}, Reason) end || M <- Monitors ],
    ?assert(test_load:process_bytes("VmHWM") < Before + 64 * ?MiB).


searches_stop_before_memory_runs_out() ->
    Grid = open_grid(8192),
    cap(200 * ?MiB),
    ?assertError(system_limit, lib_path_field:new(Grid, [{0, 0}])),
    ?assertError(system_limit, lib_path_search:random_reachable(Grid, {0, 0}, 1.0e9)),
    map:use({{0, 0}, {1 bsl 40, 0}}, fun(_, _) -> 0 end),
    ?assertError(system_limit, lib_path:astar_search(endless, 0, 0, 1 bsl 40, 0)).


an_answer_that_does_not_fit_is_refused() ->
    Grid = open_grid(2048),
    cap(300 * ?MiB),
    ?assertError(system_limit, lib_path_search:reachable(Grid, {0, 0}, 1.0e9)).


loads_and_edits_stop_before_memory_runs_out() ->
    Maze = test_load:maze(4096),
    Grid = open_grid(4096),
    cap(200 * ?MiB),
    Edited = fun() ->
                     Copy = lib_path_grid:copy(Grid),
                     ok = lib_path_grid:set(Copy, [{{rect, {0, 0}, {4095, 4095}}, {cost, 2}}]),
                     Copy
             end,
    Snapshot = fun() -> lib_path_grid:snapshot(Grid) end,
    [ test_support:in_process(fun() -> ?assertError(system_limit, [ Make() || _ <- lists:seq(1, 1000) ]) end)
      || Make <- [fun() -> test_map:grid(Maze) end, Edited, Snapshot] ].
