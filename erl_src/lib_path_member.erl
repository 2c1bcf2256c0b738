%% @private
%% Checks and packs what a crowd is told of a member: its options and its orders.
-module(lib_path_member).

-export([traits/1, order/2]).

-export_type([traits/0]).

-include("lib_path.hrl").

-define(MAX_SIZE,       64).
-define(MAX_TABLE_SIZE, 1024).

%% native/nif/src/api/crowd.rs reads this. `nil' leaves a trait as it is, and -1 is `infinity' or `none'.
-record(traits, {
          size = nil :: pos_integer() | nil,
          terrain = nil :: binary() | nil,
          speed = nil :: float() | nil,
          solid = nil :: boolean() | nil,
          sees = nil :: integer() | nil
         }).

-type traits() :: #traits{} | nil.


-spec traits(lib_path_crowd:member()) -> traits().
traits(Member) when map_size(Member) =:= 0 ->
    nil;
traits(Member) ->
    Checked = lib_path_options:checked(fun trait/2, Member),
    list_to_tuple([traits | [ maps:get(Key, Checked, nil) || Key <- record_info(fields, traits) ]]).


-spec trait(atom(), term()) -> term().
trait(size, Size) when is_integer(Size), Size > 0, Size =< ?MAX_SIZE -> Size;
trait(terrain, Table) when map_size(Table) =< ?MAX_TABLE_SIZE -> lib_path_pack:table(Table);
trait(speed, infinity) -> -1.0;
trait(speed, Speed) -> lib_path_pack:amount(Speed);
trait(solid, Flag) when is_boolean(Flag) -> Flag;
trait(sees, none) -> -1;
trait(sees, Range) when ?IS_COUNT(Range) -> Range.


%% Also gives the ids of the members that the goal speaks of. `Own' is not among them.
-spec order(lib_path_crowd:goal() | hold, Own :: lib_path_crowd:id() | nil) -> {lib_path_pack:goal() | nil, binary()}.
order(hold, _Own) ->
    {nil, <<>>};
order({Kind, Range, {member, Id}}, Own) when Kind =:= within; Kind =:= in_sight ->
    {lib_path_pack:goal({Kind, Range, {0, 0}}), id(Id, Own)};
order({away, Distance, Threats}, Own) ->
    {Places, Ids} = threats(Threats, Own, [], <<>>),
    {lib_path_pack:goal({away, Distance, Places}), Ids};
order(Goal, _Own) ->
    {lib_path_pack:goal(Goal), <<>>}.


-spec threats([lib_path_crowd:target()], lib_path_crowd:id() | nil, [Place], binary()) -> {[Place], binary()}
              when Place :: lib_path_search:target().
threats([{member, Id} | Threats], Own, Places, Ids) ->
    threats(Threats, Own, Places, <<Ids/binary, (id(Id, Own))/binary>>);
threats([Place | Threats], Own, Places, Ids) -> threats(Threats, Own, [Place | Places], Ids);
threats([], _Own, Places, Ids) -> {Places, Ids};
threats(_, _, _, _) -> error(badarg).


-spec id(lib_path_crowd:id(), lib_path_crowd:id() | nil) -> binary().
id(Id, Own) when ?IS_ID(Id), Id =/= Own -> <<Id:64/signed-native>>;
id(_, _) -> error(badarg).
