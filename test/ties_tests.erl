%% `ties => any'. path_property_tests checks that its paths are legal.
-module(ties_tests).

-include_lib("eunit/include/eunit.hrl").

-define(ORIGINAL, [{0, 0}, {1, 1}, {2, 2}, {3, 2}, {4, 2}, {5, 3}, {6, 4}, {7, 5}, {8, 6}, {9, 7}]).


load(MapId, Options) -> lib_path:load_map(MapId, {cells, 10, 10, <<0:800>>}, Options#{owner => self()}).


ties(MapId) ->
    {Cells, Cost} = lib_path:astar_search(MapId, 0, 0, 9, 7),
    ?assert(property:same_cost(Cost, 11.898)),
    lib_path:unload_map(MapId),
    case Cells of
        ?ORIGINAL -> original;
        _ -> any
    end.


each_id_has_its_own_ties_test() ->
    Large = lists:seq(1, 5000),
    [ begin ok = load(MapId, #{ties => Ties}), ?assertEqual(Ties, ties(MapId)) end
      || MapId <- [?MODULE, Large], Ties <- [original, any] ],
    ok = load(first, #{}),
    {ok, Grid} = lib_path:grid(first),
    ok = lib_path:load_map(second, {grid, Grid}, #{ties => any}),
    ?assertEqual([original, any], [ties(first), ties(second)]).


the_setting_is_read_when_a_map_is_loaded_test() ->
    ok = load(early, #{}),
    Early = test_support:with_env(ties, any, fun() -> load(late, #{}), load(own, #{ties => original}), ties(early) end),
    ?assertEqual([original, any, original], [Early, ties(late), ties(own)]).


other_ties_are_refused_test() ->
    ?assertError({bad_option, ties}, load(?MODULE, #{ties => first})),
    ?assertError({bad_option, ties}, test_support:with_env(ties, first, fun() -> load(?MODULE, #{}) end)),
    ?assertEqual({error, not_loaded}, lib_path:grid(?MODULE)).


only_the_choice_of_path_differs_test() ->
    test_map:seed(1),
    lists:foreach(fun(Round) -> compare(test_map:random(40), Round rem 2 =:= 0) end, lists:seq(1, 60)).


compare(Map, IsPrepared) ->
    Grid = test_map:grid(Map),
    IsPrepared andalso lib_path_grid:prepare(Grid),
    [ ok = lib_path:load_map(Ties, {grid, Grid}, #{ties => Ties}) || Ties <- [original, any] ],
    [ same(lib_path:astar_search(original, X0, Z0, X1, Z1), lib_path:astar_search(any, X0, Z0, X1, Z1))
      || _ <- lists:seq(1, 40), {{X0, Z0}, {X1, Z1}} <- [test_map:random_query(Map)] ],
    [ lib_path:unload_map(Ties) || Ties <- [original, any] ].


same({[Start, _ | _] = Original, Cost}, {Cells, AnyCost}) ->
    ?assertEqual({Start, lists:last(Original)}, {hd(Cells), lists:last(Cells)}),
    ?assert(is_float(AnyCost) andalso property:same_cost(Cost, AnyCost));
same(Original, Any) ->
    ?assertEqual(Original, Any).
