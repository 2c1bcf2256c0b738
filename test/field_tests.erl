%% lib_path_field against the oracle, at every cell.
-module(field_tests).

-include_lib("eunit/include/eunit.hrl").

-import(test_map, [pick/1]).
-import(property, [same_cost/2]).


property_test_() ->
    [property:rounds(250, fun small_maps/0),
     property:rounds(8, fun long_halls/0),
     property:rounds(6, fun huge_walkers/0)].


small_maps() -> check_field(random_world:any(), [1, 1, 1, 2, 3]).


long_halls() -> check_field(random_world:long(), [1]).


huge_walkers() -> check_field(random_world:roomy(), [16, 17, 20]).


check_field(#{patch := {rect, {Left, Top}, {Right, Bottom}} = Patch} = World, Sizes) ->
    Grid = world:grid(World),
    Walker = random_world:walker(World, Sizes),
    Footing = walk_oracle:footing(World, Walker, none),
    Ends = [ random_world:one_of(Footing, World) || _ <- lists:seq(1, pick([0, 1, 1, 1, 1, 2, 5, 30])) ],
    All = walk_oracle:costs_to(World, Footing, Ends),
    Options = property:sometimes([{max_cost, 0.3, fun() -> pick([0, 4.5 | maps:values(All)]) end}], Walker),
    Costs = maps:filter(fun(_, Cost) -> property:at_most(Cost, maps:get(max_cost, Options, infinity)) end, All),
    Field = lib_path_field:new(Grid, Ends, Options),
    %% The field is of the grid as it was.
    ok = lib_path_grid:set(Grid, [{Patch, wall}]),
    Odd = [ random_world:odd_cell(World) || _ <- lists:seq(1, 40) ],
    Cells = Odd ++ world:area({rect, {Left - 1, Top - 1}, {Right + 1, Bottom + 1}}),
    [ check_cell(Field, Cell, Costs, steps(World, Footing, Costs, Cell)) || Cell <- Cells ].


%% `[{Next, Cost of the step}]', within the field.
steps(World, Footing, Costs, Cell) ->
    [ {Next, Length * map_get(Next, Footing)}
      || {Next, Length} <- walk_oracle:steps(World, Footing, Cell), is_map_key(Next, Costs) ].


check_cell(Field, Cell, Costs, _Legal) when not is_map_key(Cell, Costs) ->
    ?assertEqual(unreachable, lib_path_field:cost(Field, Cell)),
    ?assertEqual(unreachable, lib_path_field:next(Field, Cell)),
    ?assertEqual([], lib_path_field:steps(Field, Cell));
check_cell(Field, Cell, Costs, Legal) ->
    {ok, Cost} = lib_path_field:cost(Field, Cell),
    ?assert(is_float(Cost) andalso same_cost(Cost, map_get(Cell, Costs)), Cell),
    Steps = lib_path_field:steps(Field, Cell),
    ?assertEqual(lists:sort([ Next || {Next, _} <- Legal ]), lists:sort([ Next || {Next, _} <- Steps ])),
    ?assertEqual([], [ Next || {Next, Left} <- Steps, not same_cost(Left, map_get(Next, Costs)) ]),
    case lib_path_field:next(Field, Cell) of
        arrived ->
            ?assertEqual(0.0, Cost),
            ?assertEqual(lists:keysort(2, Steps), Steps);
        {ok, Best} ->
            [{Best, Remaining} | Others] = Steps,
            ?assert(same_cost(Cost, proplists:get_value(Best, Legal) + Remaining), Cell),
            ?assertEqual(lists:keysort(2, Others), Others)
    end.


outlives_its_maker_test() ->
    Field = test_support:in_process(fun() -> lib_path_field:new(test_map:grid("..."), [{2, 0}]) end),
    ?assertEqual({ok, {1, 0}}, lib_path_field:next(Field, {0, 0})).
