%% With MAPS, every scenario has its published length.
-module(scenario_tests).

-include_lib("eunit/include/eunit.hrl").


published_lengths_test_() ->
    [ {filename:basename(File), {timeout, 300, ?_test(check_map(filename:rootname(File)))}}
      || Dir <- [test_support:setting("MAPS")], Dir =/= none, File <- filelib:wildcard(filename:join(Dir, "*.scen")) ].


check_map(File) ->
    {ok, Grid} = lib_path_grid:new({file, File}, #{diagonal => no_corner_cutting, diagonal_cost => math:sqrt(2)}),
    [_ | _] = Scenarios = bench_maps:scenarios(#{file => File}),
    ?assertEqual([], [ Scenario || Scenario <- Scenarios, not has_length(Grid, Scenario) ]).


%% The published lengths are rounded.
has_length(Grid, {From, To, Length}) ->
    case lib_path_search:path(Grid, From, To, #{format => turns}) of
        {ok, [From | _] = Turns, Cost} ->
            {ok, Walked} = lib_path_geometry:check_move(Grid, Turns),
            lists:last(Turns) =:= To andalso abs(Cost - Length) =< 0.01 andalso property:same_cost(Walked, Cost);
        _ ->
            false
    end.
