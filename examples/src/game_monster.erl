%% A monster's mind. It gives an order when something happens to it, and the crowd does all the walking.
-module(game_monster).

-export([new/3, stopped/2, sees/3, look/1]).

-export_type([kind/0, spec/0, monster/0]).

-record(monster, {
          crowd :: lib_path_crowd:crowd(),
          id :: lib_path_crowd:id(),
          kind :: kind(),
          %% The one that it is heading for comes first.
          posts :: [lib_path:cell(), ...],
          prey = none :: lib_path_crowd:id() | none
         }).

-opaque monster() :: #monster{}.

-type kind() :: brute | archer.

%% It starts by the first of its posts, and goes round them while it has no prey.
-type spec() :: #{kind := kind(), posts := [lib_path:cell(), ...], prey => lib_path_crowd:id()}.


%% For a member that is already in the crowd.
-spec new(lib_path_crowd:crowd(), lib_path_crowd:id(), spec()) -> monster().
new(Crowd, Id, #{kind := Kind, posts := Posts} = Spec) ->
    ok = lib_path_crowd:update(Crowd, Id, #{speed => 0.8}),
    order(#monster{crowd = Crowd, id = Id, kind = Kind, posts = Posts, prey = maps:get(prey, Spec, none)}).


%% Behind a door, or behind someone, it waits: its order stands, and it goes on when the way opens.
-spec stopped(arrived | lib_path_crowd:obstacle(), monster()) -> monster().
stopped(arrived, #monster{prey = none, posts = [Post, Next | Others]} = Monster) ->
    order(Monster#monster{posts = [Next | Others] ++ [Post]});
stopped(Why, #monster{prey = Prey} = Monster) when Prey =/= none, is_atom(Why), Why =/= arrived ->
    order(Monster#monster{prey = none});
stopped(_Why, Monster) ->
    Monster.


%% It has a player in sight. Gives its blow, if it strikes one.
-spec sees(lib_path_crowd:id(), Distance :: float(), monster()) -> {[kind()], monster()}.
sees(Player, _Distance, #monster{prey = none} = Monster) ->
    {[], order(Monster#monster{prey = Player})};
sees(Player, Distance, #monster{kind = Kind, prey = Prey} = Monster) ->
    {[ Kind || Player =:= Prey, Distance =< reach(Kind) ], Monster}.


-spec look(monster()) -> {kind(), Prey :: lib_path_crowd:id() | none}.
look(#monster{kind = Kind, prey = Prey}) -> {Kind, Prey}.


%% Prey that has left the scene is given up.
order(#monster{crowd = Crowd, id = Id, prey = Prey} = Monster) ->
    case lib_path_crowd:order(Crowd, Id, goal(Monster)) of
        ok -> Monster;
        {error, not_found} when Prey =/= none -> order(Monster#monster{prey = none})
    end.


goal(#monster{prey = none, posts = [Post | _]}) -> Post;
goal(#monster{prey = Prey, kind = Kind}) -> {in_sight, reach(Kind), {member, Prey}}.


%% 1.5 takes in the eight neighbours.
reach(brute) -> 1.5;
reach(archer) -> 7.
