%% A monster is a value in its scene's state. It takes a step every tick, and decides where to go less often.
%% Its searches are short, so they run in the scene's process: each costs less than a trip to the pool.
-module(game_monster).

-export([new/1, tick/2, blocked/2, look/1]).

-export_type([spec/0, monster/0, world/0]).

%% Ticks from one decision to the next.
-define(PATROL_TICKS, 10).
-define(FIGHT_TICKS,  4).

%% In cells.
-define(SIGHT,         12).
-define(BOW_RANGE,     7).
-define(LONGEST_CHASE, 30).

-record(monster, {
          kind :: brute | archer,
          at :: lib_path:cell(),
          %% The one that it is heading for comes first.
          posts :: [lib_path:cell(), ...],
          doing = patrol :: patrol | chase | attack,
          steps = [] :: [lib_path:cell()],
          wait :: non_neg_integer()
         }).

-opaque monster() :: #monster{}.

%% It starts on the first of its posts, and goes round them.
-type spec() :: {brute | archer, Posts :: [lib_path:cell(), ...]}.

-type world() :: #{map_id := lib_path:map_id(), grid := lib_path_grid:grid(), players := [{pid(), lib_path:cell()}]}.


%% The random wait spreads a scene's searches over its ticks.
-spec new(spec()) -> monster().
new({Kind, [First | _] = Posts}) ->
    #monster{kind = Kind, at = First, posts = Posts, wait = rand:uniform(?PATROL_TICKS) - 1}.


-spec tick(monster(), world()) -> monster().
tick(#monster{wait = 0} = Monster, World) ->
    tick(decide(Monster, World), World);
tick(#monster{wait = Wait, steps = [Next | Steps]} = Monster, _World) ->
    Monster#monster{wait = Wait - 1, at = Next, steps = Steps};
tick(#monster{wait = Wait, steps = []} = Monster, _World) ->
    Monster#monster{wait = Wait - 1}.


%% A door has closed on this cell.
-spec blocked(lib_path:cell(), monster()) -> monster().
blocked(Cell, #monster{steps = Steps} = Monster) ->
    case lists:member(Cell, Steps) of
        true -> Monster#monster{steps = [], wait = 0};
        false -> Monster
    end.


-spec look(monster()) -> {lib_path:cell(), brute | archer, patrol | chase | attack}.
look(#monster{at = At, kind = Kind, doing = Doing}) -> {At, Kind, Doing}.


decide(Monster, #{grid := Grid, players := Players} = World) ->
    Noticed = [ {distance(Monster#monster.at, Cell), Player, Cell}
                || {Player, Cell} <- Players, notices(Monster, Cell, Grid) ],
    case lists:sort(Noticed) of
        [{_, Player, Cell} | _] -> fight(Monster, Player, Cell, World);
        [] -> patrol(Monster, World)
    end.


%% Once it has seen a player, it follows round corners.
notices(#monster{at = At, doing = Doing}, Cell, Grid) ->
    distance(At, Cell) =< ?SIGHT andalso (Doing =/= patrol orelse lib_path_geometry:line_of_sight(Grid, At, Cell)).


%% The goal is any cell that it can strike from, so a path of one cell means that it is there.
fight(#monster{kind = Kind, at = At} = Monster, Player, Cell, #{grid := Grid} = World) ->
    case lib_path_search:path(Grid, At, striking_place(Kind, Cell), #{max_cost => ?LONGEST_CHASE}) of
        {ok, [At], _Cost} ->
            Player ! {game, self(), {hit, Kind}},
            Monster#monster{doing = attack, steps = [], wait = ?FIGHT_TICKS};
        {ok, [At | Steps], _Cost} ->
            Monster#monster{doing = chase, steps = Steps, wait = ?FIGHT_TICKS};
        {error, _Why} ->
            patrol(Monster, World)
    end.


striking_place(brute, Cell) -> {within, 1, Cell};
striking_place(archer, Cell) -> {in_sight, ?BOW_RANGE, Cell}.


%% It turns for the next post when it would reach this one before it decides again.
patrol(#monster{at = {X, Z} = At, posts = [Post | Others]} = Monster, #{map_id := MapId}) ->
    Posts = case distance(At, Post) < ?PATROL_TICKS of
                true -> Others ++ [Post];
                false -> [Post | Others]
            end,
    [{PostX, PostZ} | _] = Posts,
    Patrolling = Monster#monster{doing = patrol, wait = ?PATROL_TICKS},
    case lib_path:astar_search(MapId, X, Z, PostX, PostZ) of
        {[At | Steps] = Cells, _Cost} ->
            game_metrics:record(patrol_cells, length(Cells)),
            Patrolling#monster{posts = Posts, steps = Steps};
        [] ->
            game_metrics:record(patrol_cells, 0),
            Patrolling#monster{posts = tl(Posts) ++ [hd(Posts)], steps = []}
    end.


distance({X0, Z0}, {X1, Z1}) -> max(abs(X1 - X0), abs(Z1 - Z0)).
