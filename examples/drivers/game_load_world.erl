%% The load's maps and monsters: houses and trees on 512×512 cells, and patrols among them. The same on every run.
-module(game_load_world).

-export([new/1, grid/1, serve_as_map/1, patrols/2]).

-define(SIDE,   512).
-define(HOUSES, 1200).
-define(TREES,  12000).

%% Posts this far from a centre make a triangle with sides of about 22 cells.
-define(PATROL_RADIUS, 13).


new(Seed) ->
    rand:seed(exsss, Seed),
    {ok, Grid} = lib_path_grid:new({cells, ?SIDE, ?SIDE, <<0:(?SIDE * ?SIDE * 8)>>}),
    Houses = [ house(random_cell()) || _ <- lists:seq(1, ?HOUSES) ],
    Trees = [ random_cell() || _ <- lists:seq(1, ?TREES) ],
    ok = lib_path_grid:set(Grid, [ {Place, wall} || Place <- Houses ++ Trees ]),
    Axis = lists:seq(0, ?SIDE - 1),
    {Grid, << <<(value(lib_path_grid:get(Grid, {X, Z})))>> || Z <- Axis, X <- Axis >>}.


house({X, Z}) -> {rect, {X, Z}, {min(?SIDE - 1, X + 1 + rand:uniform(6)), min(?SIDE - 1, Z + 1 + rand:uniform(6))}}.


random_cell() -> {rand:uniform(?SIDE) - 1, rand:uniform(?SIDE) - 1}.


value(wall) -> 1;
value(floor) -> 0.


grid({Grid, _Cells}) -> Grid.


%% The original reads the same cells through the tests' `map' module, in the calling process.
serve_as_map({_Grid, Cells}) ->
    map:use({{0, 0}, {?SIDE - 1, ?SIDE - 1}},
            fun(X, Z) when X >= 0, X < ?SIDE, Z >= 0, Z < ?SIDE -> binary:at(Cells, Z * ?SIDE + X);
               (_, _) -> 1
            end).


patrols({Grid, _Cells}, Count) -> [ posts(Grid) || _ <- lists:seq(1, Count) ].


posts(Grid) ->
    {X, Z} = random_cell(),
    Turn = rand:uniform(),
    Angles = [ 2 * math:pi() * (Turn + Corner / 3) || Corner <- [0, 1, 2] ],
    [A, B, C] = [ {X + round(?PATROL_RADIUS * math:cos(Angle)), Z + round(?PATROL_RADIUS * math:sin(Angle))}
                  || Angle <- Angles ],
    case lib_path_search:connected(Grid, A, B) andalso lib_path_search:connected(Grid, B, C) of
        true -> [A, B, C];
        false -> posts(Grid)
    end.
