// The counterparts of List<T>, of strings and of Tuple<A, B>. A device changes a list's items, never its length.
using System;
using System.Collections.Generic;
using System.Reflection;

namespace Hybrid.Counterparts
{
    internal sealed class ListParts<T>
    {
        public T[] Items;
        public int Count;
    }

    internal struct ListCursor<T>
    {
        public ListParts<T> List;
        public int Next;
    }

    internal static class Lists<T>
    {
        static readonly FieldInfo items = typeof(List<T>).GetField("_items", Layout.Members);

        public static ListParts<T> Convert(List<T> list) => new ListParts<T> { Items = typeof(T).IsValueType ? (T[])items.GetValue(list) : list.ToArray(), Count = list.Count };

        public static void Require(bool holds)
        {
            if (!holds) {
                throw new InvalidOperationException();
            }
        }

        static ref T At(ListParts<T> self, int index)
        {
            Require(index >= 0);
            Require(index < self.Count);
            return ref self.Items[index];
        }

        public static int get_Count(ListParts<T> self) => self.Count;
        public static T get_Item(ListParts<T> self, int index) => At(self, index);
        public static void set_Item(ListParts<T> self, int index, T value) => At(self, index) = value;
        public static ListCursor<T> GetEnumerator(ListParts<T> self) => new ListCursor<T> { List = self };
        public static T get_Current(ref ListCursor<T> self) => At(self.List, self.Next - 1);

        public static bool MoveNext(ref ListCursor<T> self) => self.Next++ < self.List.Count;
    }

    internal static class Strings
    {
        public static char[] Convert(string text) => text?.ToCharArray();
        public static int get_Length(char[] self) => self.Length;
        public static char get_Chars(char[] self, int index) => self[index];
    }

    internal struct Couple<A, B>
    {
        public A Item1;
        public B Item2;
    }

    internal static class Couples<A, B>
    {
        public static Couple<A, B> Convert(Tuple<A, B> tuple) => new Couple<A, B> { Item1 = tuple.Item1, Item2 = tuple.Item2 };
        public static void Deconstruct(Couple<A, B> self, out A item1, out B item2)
        {
            item1 = self.Item1;
            item2 = self.Item2;
        }

        public static A get_Item1(Couple<A, B> self) => self.Item1;
        public static B get_Item2(Couple<A, B> self) => self.Item2;

        public static void Construct(ref Couple<A, B> self, A item1, B item2)
        {
            self.Item1 = item1;
            self.Item2 = item2;
        }
    }
}
